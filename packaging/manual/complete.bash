# shellcheck shell=bash

# Sets `words`, `files` and `listed` for the word under the cursor. $1 is the word before it.
_evscope_choose() {
    local command=${COMP_WORDS[1]} typed
    if ((COMP_CWORD == 1)) && [[ $word == -* ]]; then
        words='--help --version'
    elif ((COMP_CWORD == 1)) || [[ $command == help ]]; then
        _evscope_look_up commands
        [[ $command == help || -n $(compgen -W "$words" -- "$word") ]] || files=true
    elif [[ $1 == -* ]] && _evscope_look_up "$command $1"; then
        return
    elif [[ $word == -* ]]; then
        _evscope_look_up "$command options"
    else
        _evscope_look_up "$command operand" || files=true
        for typed in "${COMP_WORDS[@]:2:COMP_CWORD-2}"; do
            [[ " $words " != *" $typed "* ]] || words='' files=true
        done
    fi
}

_evscope() {
    local word=$2 previous=$3 words='' files=false listed=false earlier='' match
    # Bash splits --type=gc into three words.
    [[ $previous != = ]] || previous=${COMP_WORDS[COMP_CWORD - 2]}
    _evscope_choose "$previous"
    if $listed && [[ $word == *,* ]]; then earlier=${word%,*}, word=${word##*,}; fi

    COMPREPLY=()
    while IFS= read -r match; do COMPREPLY+=("$match"); done < <(
        compgen -P "$earlier" -W "$words" -- "$word"
        if $files; then compgen -f -- "$word"; fi
    )
    if $files; then compopt -o filenames 2>/dev/null; fi
    return 0
}

complete -F _evscope evscope
