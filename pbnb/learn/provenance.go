package learn

// Provenance records how a rule was made.
type Provenance struct {
	Learner     string    `json:"learner"`
	Settings    []Setting `json:"settings"`
	Seed        uint64    `json:"seed"`
	Fingerprint string    `json:"fingerprint"` // Of the table that was given to Fit.
	Version     string    `json:"version"`     // Of pbnb.
	// Arithmetic names the roundings with which pbnb made the rule. With the rest, it
	// fixes every bit of a built-in learner's rule, on amd64 and arm64 alike. It is
	// empty for a rule from before the roundings were fixed.
	Arithmetic string `json:"arithmetic,omitempty"`
}

// Setting is one choice that a learner was run with, spelt out for people.
type Setting struct {
	Name  string `json:"name"`
	Value string `json:"value"`
}
