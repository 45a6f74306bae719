find_package(GTest REQUIRED)
find_package(rapidcheck REQUIRED)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_executable(unit_tests ${sources})
target_compile_options(unit_tests PRIVATE $<$<CONFIG:Release>:-O1>) # it compiles sooner
target_link_libraries(unit_tests PRIVATE profdb_library
  GTest::gmock GTest::gtest_main rapidcheck)

add_test(NAME unit_tests COMMAND unit_tests --gtest_brief=1)
set_tests_properties(unit_tests PROPERTIES ENVIRONMENT RC_PARAMS=seed=1)

# The C++ rule of the manual, which tests/system/test_rules_manual.py runs.
set(page ${PROJECT_SOURCE_DIR}/docs/rules.md)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${page})
file(READ ${page} text)
string(REGEX REPLACE ".*```cpp\n([^`]*)```.*" "\\1" example "${text}")
file(CONFIGURE OUTPUT rule_example.cpp CONTENT "@example@" @ONLY)
add_executable(rule_example ${CMAKE_CURRENT_BINARY_DIR}/rule_example.cpp)
target_link_libraries(rule_example PRIVATE profdb_rules)
