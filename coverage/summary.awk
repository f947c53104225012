# Sums a tracefile up by folder. Exits with 1 below least_lines or least_branches percent.
BEGIN { FS = "[:,]" }

/^SF:/ {
    split(substr($0, length("SF:" top) + 1), parts, "/")
    folder = parts[1] "/" parts[2]
    if (!(folder in seen))
        seen[folders[++folder_count] = folder]
}
/^DA:/ { count("lines", $3 > 0) }
/^BRDA:/ { count("branches", $NF != "-" && $NF > 0) }

function count(kind, was_hit) {
    all[kind, folder]++
    all[kind, "total"]++
    hit[kind, folder] += was_hit
    hit[kind, "total"] += was_hit
}

function percent(kind, name) {
    return all[kind, name] ? 100 * hit[kind, name] / all[kind, name] : 0
}

function cell(kind, name) {
    return all[kind, name] ? sprintf("%5.1f%% of %5d", percent(kind, name), all[kind, name]) : "-"
}

function falls_short(kind, least) {
    if (percent(kind, "total") >= least)
        return 0
    printf "Less than %s%% of %s are covered.\n", least, kind
    return 1
}

END {
    folders[++folder_count] = "total"
    printf "%-18s %15s   %15s\n", "", "lines", "branches"
    for (i = 1; i <= folder_count; i++)
        printf "%-18s %15s   %15s\n", folders[i], cell("lines", folders[i]),
            cell("branches", folders[i])
    exit falls_short("lines", least_lines) + falls_short("branches", least_branches) > 0
}
