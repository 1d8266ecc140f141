# Paste this at https://api.slack.com/apps: Create New App, From a manifest.
# It uses Socket Mode, which needs no public address. docs/slack.md has the
# lines to change for HTTP.
display_information:
  name: Footnote
  description: Answers questions about your data, with a footnote on every number.
  background_color: "#1f2933"
features:
  bot_user:
    display_name: Footnote
    always_online: true
  agent_view:
    agent_description: Ask about your company's databases and documents. Every number comes with its source.
    suggested_prompts:
      - {title: "What can I ask?", message: "What can I ask?"}
      - {title: "What data do you have?", message: "What data do you have?"}
  app_home:
    home_tab_enabled: false
    messages_tab_enabled: true
    messages_tab_read_only_enabled: false
  slash_commands:
    - command: /footnote
      description: Ask a question about your data
      usage_hint: "[privately:] question, or help, sources, reset"
      should_escape: false
oauth_config:
  scopes:
    bot:
      - app_mentions:read
      - assistant:write # the agent view; the bot works without it
      - channels:history # follow-ups, and the discussion before a mention
      - channels:read # whether outsiders share a channel
      - chat:write
      - commands
      - files:read # files that people drop in a conversation
      - files:write # charts and CSV
      - groups:history
      - groups:read
      - im:history
      - im:write # finding a direct message again after a crash
      - mpim:history
      - mpim:read
      - reactions:read
      - reactions:write
      - usergroups:read # roles given to user groups
      - users:read # whether someone is a guest
settings:
  socket_mode_enabled: true
  interactivity:
    is_enabled: true
  event_subscriptions:
    bot_events:
      - agent_session_stopped
      - app_home_opened
      - app_mention
      - message.channels
      - message.groups
      - message.im
      - message.mpim
      - reaction_added
      - reaction_removed
  org_deploy_enabled: false
  token_rotation_enabled: false
