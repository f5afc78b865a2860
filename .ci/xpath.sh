# shellcheck shell=bash
# Installs the XPath engines from Debian and starts their servers, on loopback and with data of their own.
# Source this as root. After it, a test of an engine that is missing fails; stop_xpath_engines undoes it.

stop_xpath_engines() {
	if [ -n "${xpath_dir:-}" ]; then
		if [ -n "${xpath_basex_pid:-}" ]; then
			kill "$xpath_basex_pid" 2>/dev/null || true
			wait "$xpath_basex_pid" 2>/dev/null || true
		fi
		if [ -e "$xpath_dir/postgresql/data/postmaster.pid" ]; then
			xpath_as_postgres pg_ctl -D data -s -m immediate stop || true
		fi
		rm -rf "$xpath_dir"
	fi
	unset xpath_dir xpath_basex_pid HEDDLE_XPATH_REQUIRE HEDDLE_XPATH_SERVERS HEDDLE_POSTGRESQL_PASSWORD HEDDLE_BASEX_PASSWORD
}

# PostgreSQL does not run as root, and Debian keeps its programs off the PATH.
xpath_as_postgres() {
	local programs=(/usr/lib/postgresql/*/bin/"$1")
	(cd "$xpath_dir/postgresql" && runuser -u postgres -- "${programs[-1]}" "${@:2}")
}

xpath_listening() { grep -qsE ":$(printf %04X "$1") [0:]+ 0A " /proc/net/tcp /proc/net/tcp6; }

xpath_free_port() {
	local port=$1
	while xpath_listening "$port"; do port=$((port + 1)); done
	echo "$port"
}

xpath_install() {
	local packages=(libxml2 libsaxonhe-java basex postgresql)
	command -v javac >/dev/null || packages+=(default-jdk-headless)
	if [ "$(dpkg-query -W -f '${db:Status-Status}\n' "${packages[@]}" 2>/dev/null | grep -cx installed)" != "${#packages[@]}" ]; then
		apt-get update -qq &&
			DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${packages[@]}" >/dev/null
	fi
}

xpath_start_postgresql() {
	install -d -m 700 -o postgres "$xpath_dir/postgresql" &&
		echo "$HEDDLE_POSTGRESQL_PASSWORD" >"$xpath_dir/postgresql/password" &&
		chown postgres "$xpath_dir/postgresql/password" &&
		xpath_as_postgres initdb -D data -U heddle -A scram-sha-256 --pwfile=password -E UTF8 --no-locale --no-sync >/dev/null &&
		xpath_as_postgres pg_ctl -D data -l log -s -w -o "-p $1 -h 127.0.0.1 -k ''" start
}

# Left to itself, BaseX listens on every interface, with the password admin.
xpath_start_basex() {
	local java=(java "-Dorg.basex.path=$xpath_dir/basex/" -cp /usr/share/java/basex.jar) _
	install -d -m 700 "$xpath_dir/basex" &&
		echo "ALTER PASSWORD admin $HEDDLE_BASEX_PASSWORD" >"$xpath_dir/basex/setup.bxs" &&
		"${java[@]}" org.basex.BaseX -c "$xpath_dir/basex/setup.bxs" 2>"$xpath_dir/basex/log" || return
	"${java[@]}" org.basex.BaseXServer -n127.0.0.1 "-p$1" >>"$xpath_dir/basex/log" 2>&1 </dev/null &
	xpath_basex_pid=$!
	for _ in $(seq 300); do
		xpath_listening "$1" && return
		sleep 0.2
	done
	cat "$xpath_dir/basex/log" >&2
	return 1
}

start_xpath_engines() {
	local postgresql basex
	stop_xpath_engines
	xpath_install && xpath_dir=$(mktemp -d) && chmod 711 "$xpath_dir" || return
	postgresql=$(xpath_free_port 15432) basex=$(xpath_free_port 11984)
	HEDDLE_POSTGRESQL_PASSWORD=$(cat /proc/sys/kernel/random/uuid) HEDDLE_BASEX_PASSWORD=$(cat /proc/sys/kernel/random/uuid)
	export HEDDLE_POSTGRESQL_PASSWORD HEDDLE_BASEX_PASSWORD HEDDLE_XPATH_REQUIRE=1
	export HEDDLE_XPATH_SERVERS="PostgreSQL(heddle,,127.0.0.1:$postgresql);BaseX(admin,,127.0.0.1:$basex)"
	if ! { xpath_start_postgresql "$postgresql" && xpath_start_basex "$basex"; }; then
		stop_xpath_engines
		return 1
	fi
}

start_xpath_engines
