find_package(PkgConfig REQUIRED)
pkg_check_modules(report_libraries REQUIRED IMPORTED_TARGET jansson>=2.11 glib-2.0>=2.68)

file(READ page.css page_css_hex HEX)
string(REGEX REPLACE "(..)" "0x\\1," page_css_bytes ${page_css_hex})
file(CONFIGURE OUTPUT page_css.h
     CONTENT "static const char page_css[] = {@page_css_bytes@ 0};\n" @ONLY)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS page.css)

add_library(condlab-plots STATIC
  pool.c text.c table.c stats.c                                  # basics
  metrics.c impls.c results.c load.c rows.c                      # the results
  change.c compare.c targets.c scorecard.c                       # compare and scorecard
  ranking.c verdicts.c plot_table.c chart.c gnuplot.c csv.c      # what a report says
  html.c page.c page_answer.c page_tables.c draft.c render.c)    # and its files
target_include_directories(condlab-plots PUBLIC . PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(condlab-plots PUBLIC condlab-support PkgConfig::report_libraries m)

condlab_program(condlab-report main.c)
target_link_libraries(condlab-report PRIVATE condlab-plots)

if(CONDLAB_TESTS)
  add_subdirectory(tests)
endif()
