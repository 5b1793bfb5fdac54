HQL_DIR=$(cd "$(dirname "${BASH_SOURCE[0]}")/../hql" && pwd)
: "${LANDING:=/data/landing}"
BEELINE="beeline -u jdbc:hive2://warehouse:10000/default -n etl --silent=true"

run_sql() {
    $BEELINE -e "$1"
}

run_file() {
    local file=$1
    shift
    $BEELINE --hivevar day="$ISO_DAY" --hiveconf stamp="$DAY" "$@" -f "$HQL_DIR/$file"
}
