#!/usr/bin/env bash
# Behaves as the official Flink image's entry point does, flaws included, since users' pods meet them.
# No `set -e`: on a read-only conf/ every write fails, and the official image starts all the same.

# The image has no envsubst.
substitute() { perl -pe 's/\$(?:\{([A-Za-z_]\w*)\}|([A-Za-z_]\w*))/$ENV{$1 \/\/ $2}/ge'; }

link_plugins() {
  local jar
  for jar in ${ENABLE_BUILT_IN_PLUGINS//;/ }; do
    mkdir -p "$FLINK_HOME/plugins/${jar%.jar}"
    if [[ ! -e $FLINK_HOME/opt/$jar ]]; then
      echo "Plugin $jar does not exist. Exiting."
      exit 1
    fi
    ln -fs "$FLINK_HOME/opt/$jar" "$FLINK_HOME/plugins/${jar%.jar}"
  done
}

# Through 1.18 the file is edited as text, and all of it goes through substitution.
edit_as_text() {
  local file=$FLINK_HOME/conf/flink-conf.yaml setting key
  for setting in "$@"; do
    key=${setting%%=*}
    if grep -q "^${key//./\\.}:" "$file"; then
      sed -i "s/^${key//./\\.}:.*/$key: ${setting#*=}/" "$file"
    else
      echo "$key: ${setting#*=}" >>"$file"
    fi
  done
  [[ -z $FLINK_PROPERTIES ]] || echo "$FLINK_PROPERTIES" >>"$file"
  substitute <"$file" >"$file.tmp" && mv "$file.tmp" "$file"
}

rewrite() { "$FLINK_HOME/bin/config-parser-utils.sh" "$FLINK_HOME"/{conf,bin,lib} "${@/#/-D}"; }

# From 1.19 Flink's parser rewrites the file. A property loses all its whitespace, and only its value is substituted.
edit_with_parser() {
  local line properties=()
  rewrite "$@"
  while read -r line; do
    line=${line//[[:space:]]/}
    [[ -z $line ]] || properties+=("${line%%:*}=$(substitute <<<"${line#*:}")")
  done <<<"$FLINK_PROPERTIES"
  ((${#properties[@]} == 0)) || rewrite "${properties[@]}"
}

link_plugins

settings=("jobmanager.rpc.address=${JOB_MANAGER_RPC_ADDRESS:-$(hostname -f)}" blob.server.port=6124 query.server.port=6125)
[[ -z $TASK_MANAGER_NUMBER_OF_TASK_SLOTS ]] || settings+=("taskmanager.numberOfTaskSlots=$TASK_MANAGER_NUMBER_OF_TASK_SLOTS")
if [[ -e $FLINK_HOME/bin/config-parser-utils.sh ]]; then
  edit_with_parser "${settings[@]}"
else
  edit_as_text "${settings[@]}"
fi

case $1 in
  help) echo "Usage: $(basename "$0") (jobmanager|standalone-job|taskmanager|history-server|help)" ;;
  jobmanager | standalone-job | taskmanager) exec "$FLINK_HOME/bin/$1.sh" start-foreground "${@:2}" ;;
  history-server) exec "$FLINK_HOME/bin/historyserver.sh" start-foreground "${@:2}" ;;
  *) exec "$@" ;;
esac
