#!/bin/bash
# nightly.sh YYYYMMDD [init]    What the scheduler runs.
set -e
HOME_DIR=$(dirname "$(readlink -f "$0")")
source "$HOME_DIR/bin/common.sh"
export DAY=$1 ISO_DAY=${1:0:4}-${1:4:2}-${1:6:2}

case "$2" in
    init) run_file tables.hql ;;
esac
for step in load readers loans reports; do
    bash "$HOME_DIR/bin/$step.sh"
done
