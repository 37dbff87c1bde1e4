condlab_test(conformance SOURCES conformance.c lab.c giving_up.c wakeups.c
             LIBRARIES test-harness condlab-impl)
