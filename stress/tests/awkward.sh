# shellcheck shell=bash
# `explore` where breakpoints or shared processes are of no use.
# shellcheck source=scripts/tests/lib.sh
source "$(dirname "$0")/../../scripts/tests/lib.sh"
# shellcheck source=stress/tests/variant.sh
source "$root/stress/tests/variant.sh"
broken=$1
cc=$2
[[ $(uname -m) == x86_64 ]] || skip "stepping is for x86-64 only"

# Code that cannot be made writable is single-stepped.
cat >strict.c <<'END'
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>
int mprotect(void *at, size_t size, int use)
{
    return use & PROT_EXEC ? -1 : syscall(SYS_mprotect, at, size, use);
}
END
expect 0 "$cc" -shared -fPIC strict.c -o strict.so
expect 1 env LD_PRELOAD="$PWD/strict.so" condlab-stress explore --time 120 \
    --impl "$broken/late-registration.so"
has out "stalls in "

# A plugin that cannot be set up twice in one process is neither accused nor cleared.
sed -e 's/mutex_init = leave_as_is/mutex_init = just_once/' \
    -e '/^const struct condlab_impl/i static void just_once(void *m) { static int n; if (n++) __builtin_trap(); }' \
    "$root/stress/broken/condvar.c" >once.c
build_variant "$cc" once.c NONE NONE.so
build_variant "$cc" once.c LATE_REGISTRATION LATE_REGISTRATION.so
expect 2 condlab-stress explore --impl ./NONE.so --time 3
has out "crash that did not recur"
expect 1 condlab-stress explore --impl ./LATE_REGISTRATION.so --time 120
has out "stalls in "

# The code after a string instruction is on the map too.
sed 's/^    struct node node;$/&char pad[256], *at = pad; long size = sizeof pad; \
    __asm__ volatile("rep stosb" : "+D"(at), "+c"(size) : : "memory");/' \
    "$root/stress/broken/condvar.c" >string.c
has string.c "rep stosb"
build_variant "$cc" string.c LATE_REGISTRATION string.so
expect 1 condlab-stress replay "$root/stress/scenarios/late-registration.script" --impl ./string.so

# So is the code that runs with all signals blocked.
sed -e '1i #include <signal.h>' \
    -e 's/^    struct node node;$/&sigset_t all; sigfillset(\&all); sigprocmask(SIG_BLOCK, \&all, 0);/' \
    "$root/stress/broken/condvar.c" >masked.c
has masked.c "SIG_BLOCK"
build_variant "$cc" masked.c LATE_REGISTRATION masked.so
expect 1 condlab-stress replay "$root/stress/scenarios/late-registration.script" --impl ./masked.so
