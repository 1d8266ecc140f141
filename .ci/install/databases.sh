# shellcheck shell=bash
# The servers on which the engines in sql/ are tested. internal/testkit/testdb knows
# where each is put.
apt_install postgresql mariadb-server-core pgbouncer
tools=/var/tmp/footnote-ci conda_install postgres postgresql=18.6
conda_install mysql mysql-server=9.6.0
conda_install trino trino-server=434
