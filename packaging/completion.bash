# shellcheck shell=bash
# Completion for midge. It reads the command's own help, so that the two cannot disagree.
# Where it offers nothing, the shell offers files.

_midge() {
    local program=${1/#\~/$HOME} current=$2 previous=$3 words=
    if [[ $previous == = ]]; then
        previous=${COMP_WORDS[COMP_CWORD - 2]}
    fi
    if ((COMP_CWORD == 1)); then
        words="$("$program" --help | sed -n 's/^  \([a-z]*\) .*/\1/p') --help --version"
    elif [[ $previous == --target ]]; then
        words=$("$program" compile --help | grep -oE 'portable|(cortex-m|riscv|esp)[0-9][0-9a-z]*' | sort -u)
    elif [[ $previous == --*backends ]]; then
        words="cpu mcu reference"
    elif [[ $current == -* ]]; then
        words=$("$program" "${COMP_WORDS[1]}" --help 2>/dev/null |
            sed -n 's/^  ....\(--[^ ]*\) .*/\1/p')
    fi
    # shellcheck disable=SC2207 # No word has a space, and Bash 3 has no mapfile.
    COMPREPLY=($(compgen -W "$words" -- "$current"))
}

complete -o default -F _midge midge
