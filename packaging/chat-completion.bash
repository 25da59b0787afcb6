# shellcheck shell=bash
# Completion for midge-chat, from its own help. Where it offers nothing, the shell offers files.

_midge_chat() {
    local words=
    if [[ $2 == -* ]]; then
        words=$("${1/#\~/$HOME}" --help | sed -n 's/^  \(-h, \)\{0,1\}\(--[^ ]*\).*/\2/p')
    fi
    # shellcheck disable=SC2207 # No word has a space, and Bash 3 has no mapfile.
    COMPREPLY=($(compgen -W "$words" -- "$2"))
}

complete -o default -F _midge_chat midge-chat
