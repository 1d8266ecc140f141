# shellcheck shell=bash
# The browser in which the pages are tested, and the checkers of their
# JavaScript and of the files that deploy the bot.
command -v chromium >/dev/null || apt_install chromium
conda_install deploy actionlint docker-compose hadolint shellcheck
