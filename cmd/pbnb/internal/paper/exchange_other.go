//go:build !linux && !darwin

package paper

import "errors"

// These only have to compile here, since GoNB runs on Linux and macOS alone.

func exchangeFolders(_, _ string) error { return errors.ErrUnsupported }

func lock(string) (unlock func()) { return func() {} }
