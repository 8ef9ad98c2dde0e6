# This script stands before git on a sandboxed command's PATH, and $git is the real one.
# Git locks the index even to restore a file, which a read-only repository does not allow.
# So the commands that only restore files get a copy of the index.

arguments=("$@")
options=()
while [[ $1 == -* ]]; do
	case $1 in
	-C | -c | --git-dir | --work-tree) options+=("$1") && shift ;;
	esac
	options+=("$1")
	shift
done

ask() { "$git" "${options[@]}" "$@" 2>/dev/null; }

restores_files() {
	local subcommand=$1 last=${!#} argument
	[[ $subcommand == checkout || $subcommand == restore ]] || return
	for argument in "${@:2}"; do
		case $argument in
		--) [[ $last != -- ]]; return ;;
		--sta* | -S* | -[a-zA-Z]S* | -[bBt]* | --orphan* | --track* | --detach) return 1 ;;
		esac
	done
	[[ $subcommand == restore ]] && return
	! ask rev-parse --quiet --verify "$last^{commit}" >/dev/null && ask ls-files --error-unmatch -- "$last" >/dev/null
}

# If $reserved is true, the empty .aiserve is only the sandbox's mount point, which git clean must pass over.
if [[ $1 == clean && $reserved == true ]]; then
	pattern=.aiserve/
	for argument in "${@:2}"; do
		[[ $argument == -- ]] && break
		[[ $argument =~ ^-[dfinq]*X ]] && pattern='!.aiserve/' # -X removes just what is ignored
	done
	exec "$git" "${options[@]}" clean --exclude="$pattern" "${@:2}"
fi

if [[ -z $GIT_INDEX_FILE ]] && restores_files "$@" && dir=$(ask rev-parse --absolute-git-dir) && [[ ! -w $dir ]]; then
	copy=$(mktemp) || exit
	trap 'rm -f "$copy"' EXIT
	cp -p "$dir/index" "$copy" || exit
	GIT_INDEX_FILE=$copy "$git" -c core.splitIndex=false "${arguments[@]}" || exit
	if [[ $(GIT_INDEX_FILE=$copy ask ls-files --stage :/ | cksum) != $(ask ls-files --stage :/ | cksum) ]]; then
		echo "The files were restored but not staged, because the sandbox keeps the index read-only." >&2
	fi
	exit 0
fi

# Some of these fail with no word of the cause, or with no word at all.
case $1 in
add | am | apply | bisect | branch | checkout | cherry-pick | commit | fetch | gc | merge | mv | notes | pull | rebase | reset | restore | revert | rm | stash | submodule | switch | tag | update-index | update-ref | worktree)
	"$git" "${arguments[@]}" && exit
	status=$?
	if dir=$(ask rev-parse --absolute-git-dir) && [[ ! -w $dir ]]; then
		echo "The sandbox keeps .git read-only, so git $1 can change nothing there. To see a committed version, use git show REVISION:PATH." >&2
	fi
	exit $status
	;;
esac
exec "$git" "${arguments[@]}"
