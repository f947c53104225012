#!/bin/bash
# usage: nginx.sh CRAWLER FOLDER
# Makes a site of 10,000 pages in FOLDER, serves it from an nginx of its own on loopback, and checks
# that the crawler reports each page once and leaks nothing.
set -euo pipefail

crawler=$1
pages=10000
PATH=$PATH:/usr/sbin
rm -rf "$2"
mkdir -p "$2"
prefix=$(realpath "$2")

fail() {
    echo "nginx.sh: $*" >&2
    exit 1
}

# Page N is in folder N % 100 and links to its eight children, back to its parent, and to a folder
# without its slash, which nginx redirects. Pages 0 to 99 are the folders' indexes.
make_site() {
    mkdir -p "$prefix"/site/{0..99} "$prefix"/site/large
    awk -v pages="$pages" -v site="$prefix/site" -v expected="$prefix/expected" '
        function path(n) { return (n % 100) "/" (n < 100 ? "" : n ".html") }
        BEGIN {
            for (n = 0; n < pages; n++) {
                file = site "/" path(n) (n < 100 ? "index.html" : "")
                printf "<!doctype html><title>页 %d</title>\n", n > file
                for (child = 8 * n + 1; child <= 8 * n + 8 && child < pages; child++)
                    printf "<p><a href=\"../%s#top\">down</a>\n", path(child) > file
                printf "<a href=/%s>up</a> <a href=/%d>across</a>\n", path(int(n / 8)), n % 97 > file
                close(file)
                printf "/%s\", \"status\": 200, \"title\": \"页 %d\"}\n", path(n), n > expected
            }
        }'
    for size in 1 2 4 8; do
        echo "<a href=$size.html>" >>"$prefix/site/large/index.html"
        head -c $((size * size * 100000)) /dev/zero | tr '\0' ' ' >"$prefix/site/large/$size.html"
    done
}

# Connections are dropped after a few requests, so that thousands are made. A filter that may change
# the length makes nginx send chunks.
write_config() {
    cat >"$prefix/nginx.conf" <<END
master_process off;
pid nginx.pid;
events {}
http {
    types { text/html html; }
    charset utf-8;
    access_log access.log;
    keepalive_requests 5;
    client_body_temp_path temp;
    proxy_temp_path temp;
    fastcgi_temp_path temp;
    uwsgi_temp_path temp;
    scgi_temp_path temp;
    server {
        listen 127.0.0.1:$1;
        root site;
        location ~ ^/1 { ssi on; }
    }
}
END
}

# nginx cannot tell us a port that the system picks, but it fails if the one we pick is taken.
start_nginx() {
    for _ in 1 2 3 4 5; do
        port=$((20000 + RANDOM % 10000))
        write_config $port
        if nginx -p "$prefix/" -c nginx.conf -e error.log; then
            trap 'nginx -p "$prefix/" -c nginx.conf -e error.log -s stop' EXIT
            origin=http://127.0.0.1:$port
            return
        fi
    done
    fail "nginx did not start; see $prefix/error.log"
}

check_pages() {
    sed "s|^{\"url\": \"$origin||" "$prefix/out" | sort | cmp -s - <(sort "$prefix/expected") ||
        fail "$prefix/out does not have exactly the pages of $prefix/expected"
}

make_site
start_nginx

echo "$pages pages, with at most 40 descriptors"
time (ulimit -n 40 && "$crawler" "$origin/0/" >"$prefix/out")
check_pages
[ -z "$(cut -d' ' -f7 "$prefix/access.log" | sort | uniq -d)" ] || fail "a URL was fetched twice"

echo "The same under Valgrind"
valgrind --error-exitcode=9 --leak-check=full --errors-for-leak-kinds=all --track-fds=yes \
    --log-file="$prefix/valgrind.log" "$crawler" --timeout=100 "$origin/0/" >"$prefix/out" ||
    fail "see $prefix/valgrind.log"
check_pages
# Descriptors that the crawler opened have a stack trace. The others were there when it started.
if grep -A1 -E '== Open ' "$prefix/valgrind.log" | grep -q ' at 0x'; then
    fail "a descriptor was left open; see $prefix/valgrind.log"
fi

echo "A slow parser, with a sub-loop and then without"
slowly=(--timeout=0.7 --parse-delay=0.8 --retries=0 "$origin/large/")
"$crawler" "${slowly[@]}" >"$prefix/out" || fail "a request failed although it had its own loop"
"$crawler" --single-loop "${slowly[@]}" >"$prefix/out" || true
grep -q '"error": "timeout"' "$prefix/out" || fail "--single-loop suffered no timeout"
echo "nginx.sh: passed"
