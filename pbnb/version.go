package pbnb

import (
	"github.com/pbnb/pbnb/pbnb/internal/store"
)

// Version returns the version of this module, or "(devel)" in a checkout.
func Version() string { return store.ModuleVersion() }
