package formula

import "sync"

// mostRemembered is how many formulas are remembered before all are forgotten.
const mostRemembered = 256

// A memory holds recent formulas, which never change. A rule evaluates the same few at
// every call, and parsing one takes longer than deciding a row.
type memory struct {
	mu       sync.RWMutex
	formulas map[spelling]*Formula
}

type spelling struct {
	edition Edition
	src     string
}

var remembered = memory{formulas: map[spelling]*Formula{}}

// recall returns nil for a formula that it does not hold.
func (m *memory) recall(e Edition, src string) *Formula {
	m.mu.RLock()
	defer m.mu.RUnlock()
	return m.formulas[spelling{e, src}]
}

func (m *memory) keep(f *Formula) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if len(m.formulas) == mostRemembered {
		clear(m.formulas)
	}
	m.formulas[spelling{f.edition, f.src}] = f
}
