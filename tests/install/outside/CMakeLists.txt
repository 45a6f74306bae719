cmake_minimum_required(VERSION 3.22)
project(durations LANGUAGES CXX)

find_package(profdb 0.1 REQUIRED)
add_executable(durations main.cpp)
target_link_libraries(durations PRIVATE profdb::profdb)
