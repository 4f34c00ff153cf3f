import { bin } from '../../../package.json';

export const SHELLS = ['bash', 'zsh', 'fish'] as const;
export type Shell = (typeof SHELLS)[number];

/**
 * A shell's completion script. It only passes the line to `forkmux completion --complete`, so it
 * never goes stale. The answer is a `word<tab>description` per line, or `:folder` or `:file`.
 */
export function completionScript(shell: Shell): string {
  const programs = Object.keys(bin).join(' ');
  const mark = `# forkmux: completion for ${shell}`;
  const ask = `command forkmux completion ${shell} --complete --`;
  switch (shell) {
    case 'bash':
      return `${mark}
_forkmux() {
  local line word=\${COMP_WORDS[COMP_CWORD]}
  COMPREPLY=()
  while IFS= read -r line; do
    case $line in
      :folder) compopt -o dirnames 2>/dev/null ;;
      :file) compopt -o default 2>/dev/null ;;
      *) COMPREPLY+=("\${line%%$'\\t'*}") ;;
    esac
  done < <(${ask} "\${COMP_WORDS[@]:0:COMP_CWORD}" "$word" 2>/dev/null)
}
# bash 3.2 has no compopt, and offers files wherever nothing else fits.
complete $(type compopt >/dev/null 2>&1 || echo -o default) -F _forkmux ${programs}`;
    case 'zsh':
      return `#compdef ${programs}
${mark}
_forkmux() {
  local -a found
  found=(\${(f)"$(${ask} "\${(@Q)words[1,CURRENT]}" 2>/dev/null)"})
  case $found[1] in
    :folder) compset -P '-*='; _files -/ ;;
    :file) compset -P '-*='; _files ;;
    *) found=("\${(@)found//:/\\\\:}"); found=("\${(@)found/$'\\t'/:}"); _describe forkmux found ;;
  esac
}
if [[ $funcstack[1] == _forkmux ]]; then _forkmux "$@"; else compdef _forkmux ${programs}; fi`;
    case 'fish':
      return `${mark}
function __forkmux_complete
    set -l word (commandline -ct)
    set -l found (${ask} (commandline -opc) "$word" 2>/dev/null)
    switch "$found[1]"
        case :folder
            __fish_complete_directories "$word"
        case :file
            __fish_complete_path "$word"
        case '*'
            string join \\n -- $found
    end
end
for program in ${programs}
    complete -c $program -e
    complete -c $program -f -a '(__forkmux_complete)'
end`;
  }
}
