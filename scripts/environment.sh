# Sourced with $root set to the checkout. `locked_environment NAME` makes the environment of
# locks/NAME.txt if it is missing, and sets $environment. Only the cache is written to.

if [ -n "${WEIGHBRIDGE_CACHE:-}" ]; then
    cache=$(realpath -m "$WEIGHBRIDGE_CACHE")
elif [ "$EUID" = 0 ]; then
    cache=/var/cache/weighbridge
else
    cache=${XDG_CACHE_HOME:-$HOME/.cache}/weighbridge
fi
# sudo drops the variables that point uv at the machine's own certificates.
export UV_SYSTEM_CERTS=1 UV_CACHE_DIR=${UV_CACHE_DIR:-$cache/uv}
# Under sudo, bytecode beside the source would leave root's files in the user's checkout.
export PYTHONPYCACHEPREFIX=$cache/bytecode
# Container images often set this. Every Ansible task would then compile even the standard library again.
unset PYTHONDONTWRITEBYTECODE

say() { echo "weighbridge: $*" >&2; }

install_package() {
    say "installing the system package $1"
    "$root/scripts/install-packages" "$1" >/dev/null
}

bootstrap_uv() {
    local pinned
    pinned=$(grep '^uv==' "$root/locks/kit.txt")
    uv=$cache/environments/${pinned/==/-}/bin/uv
    [ ! -x "$uv" ] || return 0
    if ! python3 -c 'import ensurepip' 2>/dev/null; then
        [ "$EUID" = 0 ] || { say "Python's venv module is missing: install the system package python3-venv, or run this with sudo"; exit 1; }
        install_package python3-venv
    fi
    say "installing $pinned"
    python3 -m venv --clear "${uv%/bin/uv}"
    "${uv%/uv}/python" -m pip install -qq --disable-pip-version-check "$pinned" >&2
}

locked_environment() {
    local lock=$root/locks/$1.txt
    # The checkout's path is part of the name, because the environment imports the kit from there.
    environment=$cache/environments/$1-$({ echo "$root"; cat "$lock" "$root/locks/kit.txt"; } | sha256sum | cut -c1-16)
    [ ! -e "$environment/complete" ] || return 0
    mkdir -p "$cache/environments"
    (
        flock 9
        [ ! -e "$environment/complete" ] || exit 0
        bootstrap_uv
        say "installing the Python packages of locks/$1.txt in $environment"
        rm -rf "$environment"
        "$uv" venv --quiet --no-project --python '>=3.11,<3.14' "$environment"
        "$uv" pip sync --quiet --python "$environment" "$lock"
        printf '%s\n' "$root/src" "$root/scheduler_plugin" >"$(echo "$environment"/lib/python3*/site-packages)/checkout.pth"
        sync --file-system "$environment"
        touch "$environment/complete"
    ) 9>"$cache/environments/lock"
}
