# As calls.awk, for Arm's headers. An immediate is once its largest value, and once another.
function call(name, result, signature, range,    count, parameters, bounds, i, list, type) {
    if (name !~ wanted || name ~ unwanted || name ~ /^__(v|[di][ms]b|wf|sev|nop|yield)/)
        return
    # gcc 12 rounds these twice.
    if (name ~ /^vfm[as]_n_f64$/)
        return
    count = split(signature, parameters, / *, */)
    split(range, bounds, / \.\.\. /)
    for (i = 1; i <= count; i++) {
        type = parameters[i]
        sub(/ __[a-z]$/, "", type)
        if (i == count && range)
            type = "CONSTANT == 5 ? " bounds[1] + 5 % (bounds[2] - bounds[1] + 1) " : " bounds[2] + 0
        else
            type = type ~ /\*/ ? "(void *)(memory + 32)" : "INPUT(" type ", " 2 * i ")"
        list = list (i > 1 ? ", " : "") type
    }
    printf "%s(\"%s\", %s(%s))\n", result ~ /void/ ? "EFFECT" : "VALUE", name, name, list
}
/^extern __inline/ {
    sub(/^[^)]*\)\) /, "")
    split($0, parts, /[()]/)
    call(substr(parts[1], match(parts[1], /[^ ]*$/)), parts[1], parts[2], "")
}
/^"@/ && $2 ~ /^__builtin_instruction/ {
    split($0, parts, /[()]/)
    call(substr($1, 3, length($1) - 3), parts[2], parts[3],
         match(parts[4], /[0-9]+ \.\.\. [0-9]+/) ? substr(parts[4], RSTART, RLENGTH) : "")
}
