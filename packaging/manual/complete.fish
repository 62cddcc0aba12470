complete -c evscope -n __evscope_wants_command -l help -d 'List the commands'
complete -c evscope -n __evscope_wants_command -l version -d 'Print the version'

function __evscope_wants_command
    set -l typed (commandline -opc)
    contains -- "$typed[2..-1]" '' help
end

# Whether the command is the first argument, and none of the other arguments has been typed.
function __evscope_runs
    set -l typed (commandline -opc)
    test "$typed[2]" = $argv[1]; or return
    for word in $typed[3..-1]
        contains -- $word $argv[2..-1]; and return 1
    end
    return 0
end

# Offers each argument as the next item of a list with commas.
function __evscope_list
    set -l earlier (commandline -ct | string replace -r -- '^--[^=]*=' '' | string match -r '.*,')
    printf '%s\n' "$earlier"$argv
end
