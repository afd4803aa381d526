package pbnb

import (
	"github.com/pbnb/pbnb/pbnb/internal/certify"
	"github.com/pbnb/pbnb/pbnb/internal/rule"
	"github.com/pbnb/pbnb/pbnb/internal/store"
)

// cached is a Fit on disk, but for its Sample, which is drawn again. It is
// JSON, so it may hold no NaN or infinity.
type cached struct {
	Fit       *Fit
	Record    rule.Record
	Guarantee certify.Guarantee
	Path      *rule.Cloud
}

func remember(entry store.CacheEntry, fit *Fit) {
	c := cached{Fit: fit, Record: fit.core.Record, Guarantee: fit.guarantee, Path: fit.path}
	if c.Path != nil {
		c.Record.Form = rule.Form{} // The path holds the same particles.
	}
	entry.Put(&c)
}

func recall(entry store.CacheEntry) (*Fit, bool) {
	var c cached
	if !entry.Get(&c) || c.Fit == nil {
		return nil, false
	}
	if c.Path != nil {
		c.Record.Form = rule.Form{Cloud: c.Path.Voting()}
	}
	if checkRecord(&c.Record) != nil {
		return nil, false
	}
	c.Fit.Rule, c.Fit.guarantee, c.Fit.path = newRule(c.Record), c.Guarantee, c.Path
	return c.Fit, true
}
