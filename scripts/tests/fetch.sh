#!/usr/bin/env bash
# A project that fetches this one from a git URL gets libgocond, and looks for no other package.
# shellcheck source=scripts/tests/lib.sh
source "$(dirname "$0")/lib.sh"
# shellcheck source=scripts/tests/user/build.sh
source "$root/scripts/tests/user/build.sh"

git init --quiet --initial-branch=main origin
cp -r "$root"/{CMakeLists.txt,impl,bench,stress,plots,scripts} origin
git -C origin add .
git -C origin -c user.name=test -c user.email=test@invalid -c commit.gpgsign=false commit -qm copy

build_user_project -DGOCOND_URL="file://$PWD/origin" \
    -DCMAKE_DISABLE_FIND_PACKAGE_{PkgConfig,benchmark}=ON
[[ -z $(find user -name 'condlab-stress*') ]] || fail "it built more than the library"
