# shellcheck shell=bash
_actprec() {
    local current=${COMP_WORDS[COMP_CWORD]} previous=${COMP_WORDS[COMP_CWORD - 1]} command=sweep words
    # Bash makes three words of --option=value.
    if [[ $current == = ]]; then
        current=
    elif [[ $previous == = ]]; then
        previous=${COMP_WORDS[COMP_CWORD - 2]}
    fi
    if ((COMP_CWORD > 1)) && [[ ${COMP_WORDS[1]} != -* ]]; then
        command=${COMP_WORDS[1]}
    fi

    if [[ $previous == -* ]] && words=$(_actprec_words "$previous"); then
        :
    elif [[ $current == -* ]]; then
        words=$(_actprec_words "options of $command")
    elif ((COMP_CWORD == 1)); then
        words=$(_actprec_words 'the commands')
    else
        words=$(_actprec_words "$command")
    fi

    COMPREPLY=()
    if [[ $words == FILE ]]; then
        compopt -o filenames 2> /dev/null
        mapfile -t COMPREPLY < <(compgen -f -- "$current")
        return 0
    fi
    # In a list, only the last item is completed.
    local item=${current##*,}
    mapfile -t COMPREPLY < <(compgen -P "${current%"$item"}" -W "$words" -- "$item" | sort -u)
    [[ ${COMPREPLY[0]-} != *: ]] || compopt -o nospace 2> /dev/null
    return 0
}

complete -F _actprec actprec
