add_library(condlab-stress-core STATIC
  script.c parse.c modules.c oracle.c generate.c)
target_include_directories(condlab-stress-core PUBLIC .)
target_link_libraries(condlab-stress-core PUBLIC condlab-support)

condlab_program(condlab-stress
  main.c options.c search.c explore.c replay.c shrink.c
  trial.c runner.c actor.c stage.c settle.c sleep.c stepper.c x86.c vclock.c
  story.c verdict.c verdict_files.c text.c)
target_link_libraries(condlab-stress PRIVATE condlab-stress-core condlab-impl)
# Lazy binding would put the dynamic linker on the stepped path.
target_link_options(condlab-stress PRIVATE LINKER:-z,now)
