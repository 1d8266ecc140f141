# Calls a running bot each day, so that an expired key is found before an
# analyst finds it. It needs the variable FOOTNOTE_URL. With the secret
# FOOTNOTE_TOKEN, its log also names what is down.
name: Health

on:
  schedule:
    - cron: "17 5 * * *"
  workflow_dispatch:

permissions: {}

jobs:
  health:
    if: vars.FOOTNOTE_URL != '' || github.event_name == 'workflow_dispatch'
    runs-on: ubuntu-latest
    timeout-minutes: 5
    steps:
      - name: Require 200 from /health
        env:
          URL: ${{ vars.FOOTNOTE_URL }}
          TOKEN: ${{ secrets.FOOTNOTE_TOKEN }}
        run: |
          : "${URL:?set the repository variable FOOTNOTE_URL}"
          status=$(curl --silent --show-error --max-time 60 --output reply.json --write-out '%{http_code}' \
            --header "Authorization:${TOKEN:+ Bearer $TOKEN}" "${URL%/}/health")
          head -c 10000 reply.json
          if [ "$status" != 200 ]; then
            echo "::error::/health answered $status"
            exit 1
          fi
