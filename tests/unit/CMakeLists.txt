find_package(GTest REQUIRED)
find_package(rapidcheck REQUIRED)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_executable(unit_tests ${sources})
target_link_libraries(unit_tests PRIVATE profdb_ingest
  $<TARGET_NAME_IF_EXISTS:profdb_rules> $<TARGET_NAME_IF_EXISTS:profdb_compare>
  GTest::gmock GTest::gtest_main rapidcheck nlohmann_json::nlohmann_json)

add_test(NAME unit_tests COMMAND unit_tests --gtest_brief=1)
set_tests_properties(unit_tests PROPERTIES ENVIRONMENT RC_PARAMS=seed=1)
