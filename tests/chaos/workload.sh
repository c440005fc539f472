#!/bin/sh
# The coder, the QA command and the git hook of a chaos run. Each leaves evidence in the witness
# repository, and stops at a boundary if the driver has armed it.

boundary() {
    if mv "$SIGNALS/$1.armed" "$SIGNALS/$1.held" 2>/dev/null; then
        # The driver finds this shell by its argument: in a sandbox, $$ means nothing outside.
        sh -c 'echo "$1" > "$0.partial" && mv "$0.partial" "$0.here"
            while [ -e "$0.held" ]; do sleep 0.05; done' "$SIGNALS/$1" "$2"
    fi
}

code() {
    worktree=$(basename "$(dirname "$ROTA_WORKTREE")")
    git -C "$WITNESS" update-ref "refs/ran/$ROTA_TASK_ID/$ROTA_ATTEMPT/$worktree" HEAD
    boundary claim
    setsid sleep 9999 </dev/null >/dev/null 2>&1 &
    echo "$ROTA_TASK_ID" > "$ROTA_TASK_ID.txt"
    rm -f broken
    case $1 in
        rejected) [ "$ROTA_ATTEMPT" != 1 ] || touch broken ;;
        contested) grep -qsx "$ROTA_TASK_ID" contested || echo "$ROTA_TASK_ID" >> contested ;;
        left) if [ -e "$2.right" ]; then rm -f "$2.left"; else touch "$2.left"; fi ;;
        right) if [ -e "$2.left" ]; then rm -f "$2.right"; else touch "$2.right"; fi ;;
    esac
    sleep 0.5
}

qa() {
    sleep 0.2
    [ ! -e broken ] || exit 1
    for left in *.left; do
        [ ! -e "${left%.left}.right" ] || exit 1
    done
    tree=$(git add --all && git write-tree) || exit 1
    git push -q "$WITNESS" "$tree:refs/passed/$tree/$(cat /proc/sys/kernel/random/uuid)" || exit 1
    case $ROTA_WORKTREE in */gate-*) boundary verdict "$(git rev-parse HEAD)" ;; esac
}

pushed() {
    while read -r _ new ref; do
        case "$new $1 $ref" in
            0000000000*) ;;
            *" before refs/heads/rota/integration") boundary landing ;;
            *" after refs/heads/rota/integration") boundary merge ;;
            *" before "*) boundary commit ;;
            *" after "*) boundary push ;;
        esac
    done
}

SIGNALS=$1 WITNESS=$1/witness
shift
"$@"
