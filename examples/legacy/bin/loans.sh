#!/bin/bash
. "$(dirname "$0")/common.sh"
run_file loans.hql --hivevar late_after=14
