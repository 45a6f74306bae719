profdb_layer(report)
target_link_libraries(profdb_report PUBLIC profdb_analysis)

include(page/web.cmake)

profdb_compile_apart(serve/server.cpp ncu_report/nvtx_state.cpp ncu_report/rule_results.cpp)
