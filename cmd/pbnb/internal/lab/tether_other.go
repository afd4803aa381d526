//go:build !unix

package lab

import (
	"errors"
	"os/exec"
)

// GoNB runs on Unix alone, so here we start only go commands, which end by themselves.

func tether(*exec.Cmd) (release func(), err error) { return func() {}, nil }

func tetherByName(string) (words []string, release func(), err error) {
	return nil, nil, errors.ErrUnsupported
}
