foreach(part Config Command Snippet Transcript)
  add_test(NAME docs.EveryShipped${part}Runs
    COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/docs_test.sh $<TARGET_FILE:mxtc> ${part})
endforeach()
