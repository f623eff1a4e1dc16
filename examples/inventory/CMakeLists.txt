cmake_minimum_required(VERSION 3.16)
project(inventory CXX)

set(CMAKE_CXX_STANDARD 17)
add_executable(inventory src/main.cpp src/order.cpp)
