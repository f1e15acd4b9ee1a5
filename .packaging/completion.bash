# Bash completion for cellpipe and scmc. Each program lists its own options; any other word
# completes as a file name.

_cellpipe() {
    local word=$2 previous=$3 choices='' option values program=("$1")
    if [[ ${1##*/} == cellpipe ]]; then
        program+=("${COMP_WORDS[1]}")
        if ((COMP_CWORD == 1)); then
            choices="$("$1" --list) help --help --list --path --version"
        elif [[ ${COMP_WORDS[1]} == help ]]; then
            choices=$("$1" --list)
        fi
    fi
    if [[ -z $choices && ($word == -* || $previous == --*) ]]; then
        # A line for each option: its name, then the words that it takes.
        while read -r option values; do
            [[ $word != -* ]] || choices+=" $option"
            [[ $previous != "$option" ]] || choices+=" $values"
        done < <("${program[@]}" --complete 2>/dev/null)
    fi
    mapfile -t COMPREPLY < <(compgen -W "$choices" -- "$word")
}

complete -o default -F _cellpipe cellpipe scmc
