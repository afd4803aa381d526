#!/usr/bin/env bash
# Usage: docker/check.sh [--docker] [IMAGE [NOTEBOOK...]]
#
# Runs check.py in a throwaway container, on mybinder.org's terms: one CPU, and
# another folder over /etc/jupyter. The container has no network either.
# With buildah, the default, it needs root and iproute2.
set -euo pipefail

engine=buildah
if [[ ${1-} == --docker ]]; then
	engine=docker
	shift
fi
image=${1:-localhost/pbnb}
check=(python /run/check.py "${@:2}")

empty=$(mktemp -d)
trap 'rmdir "$empty"' EXIT
chmod 755 "$empty"
mounts=(--volume "$empty:/etc/jupyter:ro" --volume "$(realpath "$(dirname "$0")/check.py"):/run/check.py:ro")

if [[ $engine == docker ]]; then
	docker run --rm --cpus 1 --network none "${mounts[@]}" "$image" "${check[@]}"
	exit
fi

container=$(buildah from --pull-never "$image")
trap 'rmdir "$empty"; buildah rm "$container" >/dev/null' EXIT
cpu=$(awk '/^Cpus_allowed_list/ { print $2 + 0 }' /proc/self/status)
# buildah run ignores the image's entry point, so it is spelled out.
unshare --net sh -c 'ip link set lo up && exec "$@"' sh taskset --cpu-list "$cpu" \
	buildah run --isolation "${BUILDAH_ISOLATION:-chroot}" "${mounts[@]}" "$container" -- \
	/bin/sh /opt/pbnb/entrypoint.sh "${check[@]}"
