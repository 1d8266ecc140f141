# shellcheck shell=bash
# The browser in which the pages are tested, and the checkers of their scripts
# and of the files that deploy the bot.
command -v chromium >/dev/null || apt_install chromium
command -v npm >/dev/null || apt_install npm
conda_install deploy actionlint docker-compose shellcheck

js_tools=(typescript@5.9.3 @biomejs/biome@2.6.11 dockerfile-utils@0.16.3)
for tool in "${js_tools[@]}"; do
	npm ls --prefix "$tools/js" "$tool" >/dev/null 2>&1 || npm install --prefix "$tools/js" --save-exact --no-audit --no-fund "$tool"
done
