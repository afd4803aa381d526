package setting

import "testing"

func TestHint(t *testing.T) {
	choices := []string{"Income", "net_pay", "town", "y"}
	for word, want := range map[string]string{
		"incom":   `did you mean "Income"?`,
		"Net Pay": `did you mean "net_pay"?`,
		"twon":    `did you mean "town"?`,
		"x":       `there are "Income", "net_pay", "town", "y"`,
	} {
		if got := Hint(word, choices); got != want {
			t.Errorf("Hint(%q) = %s, want %s", word, got, want)
		}
	}
}
