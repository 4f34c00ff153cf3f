#!/bin/sh
# The tmux plugin: keys in a table of their own, and a segment for the status line.
# TPM runs this file, and so does the line that `forkmux install --tmux` adds. See docs/tmux.md.

option() {
  value=$(tmux show-option -gqv "@forkmux-$1")
  printf '%s' "${value:-$2}"
}

# bind_key OPTION DEFAULT_KEY LABEL TMUX_COMMAND...
bind_key() {
  key=$(option "$1-key" "$2") label=$3
  shift 3
  [ "$key" != off ] || return 0
  tmux bind-key -T forkmux -N "$label" "$key" "$@"
  hint="$hint$key $label   "
}

# The path and the typed text stay in options, so that no shell or format ever reads them as code.
tmux set-option -g @forkmux_key "$(cd "$(dirname "$0")" && pwd)/bin/forkmux-key"
run='#{q:@forkmux_key} #{pane_id} #{q:client_name}'
ask='set-option -p @forkmux_typed "%%% "'

hint=
tmux unbind-key -aq -T forkmux
bind_key this f 'fork+go' command-prompt -p 'Fork and go ([NAME] [OPTIONS] [PROMPT]):' "$ask ; run-shell -b '$run this'"
bind_key that b 'fork+stay' command-prompt -p 'Fork and stay ([NAME] [OPTIONS] [PROMPT]):' "$ask ; run-shell -b '$run that'"
# Not confirm-before, which in newer versions expands the path before it parses the command.
bind_key off x close command-prompt -1 -p 'Close this fork? (y/n)' "$ask ; run-shell -b '$run off'"
bind_key parent p parent run-shell -b "$run parent"
bind_key next n 'next waiting' run-shell -b "$run next"
bind_key ui u popup run-shell -b "$run ui"

leader=$(option key F)
# Asked for one key, tmux 3.7 answers on the status line.
taken=$(tmux list-keys -T prefix 2>/dev/null | sed 's/^bind-key *\(-r *\)*-T prefix *//' |
  fm_key=$leader awk '$1 == ENVIRON["fm_key"] || $1 == "\\" ENVIRON["fm_key"]' | grep -v forkmux)
if [ -n "$taken" ] && [ -z "$(option key '')" ]; then
  tmux display-message "forkmux: prefix $leader is taken. Choose a key with: set -g @forkmux-key KEY" 2>/dev/null
elif [ "$leader" != off ]; then
  tmux bind-key -N 'Fork a conversation' "$leader" display-message -d 0 "$hint" '\;' switch-client -T forkmux
fi

# Counts panes in the format itself, so that a killed pane drops out and no process is started.
count() {
  number="#{n:#{S:#{W:#{P:#{?#{==:#{@forkmux_state},$1},x,}}}}}"
  printf '%s' "#{?#{!=:$number,0},$number $1 ,}"
}
tmux set-option -g @forkmux_status "#{?@forkmux_path,#{=/-40/…:@forkmux_path} ,}$(count busy)$(count waiting)"

side=$(option status right)
case "$side:$(tmux show-option -gv status-left)$(tmux show-option -gv status-right)" in
*@forkmux_status*) ;;
left:* | right:*)
  tmux set-option -g "status-$side" "#{E:@forkmux_status}$(tmux show-option -gv "status-$side")"
  tmux set-option -g "status-$side-length" $(($(tmux show-option -gv "status-$side-length") + 60))
  ;;
esac
