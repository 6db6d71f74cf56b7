find_package(GTest REQUIRED)
include(GoogleTest)

add_subdirectory(support)
add_subdirectory(cuda_stand_in)
add_subdirectory(differential)
add_subdirectory(tools)
add_subdirectory(clients)
