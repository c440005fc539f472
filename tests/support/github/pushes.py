"""What GitHub refuses of a push, in its own words, as a hook of the bare repository."""

_HOOK = """#!/bin/sh
if [ -s fault ]; then cat fault >&2; rm fault; exit 1; fi
refuse() {{ printf 'error: %s for %s.\\n\\n- %s\\n' "$1" "$ref" "$2" >&2; exit 1; }}
ruleset="GH013: Repository rule violations found"
protected="GH006: Protected branch update failed"
count=0
while read -r old new ref; do
    count=$((count + 1))
    [ $count -le {most_refs} ] ||
        refuse "$ruleset" "Pushes can not update more than {most_refs} branches or tags."
    case $ref in refs/heads/*) ;; *) continue ;; esac
    case " $old $new " in *" {none} "*) ;; *)
        [ {force} = True ] || git merge-base --is-ancestor "$old" "$new" ||
            refuse "$ruleset" "Cannot force-push to this branch"
    esac
    [ "$ref" = "refs/heads/{branch}" ] || continue
    [ {queue} = False ] || refuse "$protected" "Changes must be made through the merge queue"
    [ {only} = False ] || refuse "$protected" "Changes must be made through a pull request."
    grep -qsx "$new" green || refuse "$protected" "Required status checks are expected."
done
"""


def install(repo, protection, *, force_pushes, most_refs):
    hook = repo.path / "hooks" / "pre-receive"
    hook.parent.mkdir(exist_ok=True)
    hook.write_text(
        _HOOK.format(
            none="0" * 40,
            force=force_pushes,
            most_refs=most_refs,
            branch=protection.branch if protection else "",
            queue=bool(protection and protection.merge_queue),
            only=bool(protection and protection.approvals is not None),
        )
    )
    hook.chmod(0o755)
