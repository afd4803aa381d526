package export

import (
	"fmt"
	"math"
	"math/big"
	"strings"

	"github.com/pbnb/pbnb/pbnb/internal/arith"
)

// sha256InSQLite returns a format for the first four bytes of a text's SHA-256, which SQLite lacks. It
// follows FIPS 180-4, with a row for each round. Round n has the working variables s0 to s7, the
// hash so far in h0 to h7, and the last sixteen words of the schedule, of which w15 is its own.
func sha256InSQLite() string {
	// The constants are the first bits of the fractions of the primes' roots.
	var start, constants []string
	for n := int64(2); len(constants) < 64; n++ {
		if big.NewInt(n).ProbablyPrime(0) {
			start = append(start, fraction(math.Sqrt(float64(n))))
			constants = append(constants, fraction(arith.Exp(arith.Log(float64(n))/3)))
		}
	}
	t1 := fmt.Sprintf("s7 + %s + ((s4 & s5) | (~s4 & s6)) + json_extract('[%s]', '$[' || (n & 63) || ']') + w15",
		xor(rotated("s4", 6), rotated("s4", 11), rotated("s4", 25)), strings.Join(constants, ","))
	t2 := xor(rotated("s0", 2), rotated("s0", 13), rotated("s0", 22)) + " + " + majority("s0", "s1", "s2")

	var state, hash []string
	for k, next := range []string{t1 + " + " + t2, "s0", "s1", "s2", "s3 + " + t1, "s4", "s5", "s6"} {
		// The last round of a block adds the hash so far.
		state = append(state, fmt.Sprintf("(%s + iif(n & 63 = 63, h%d, 0)) & %s", next, k, word))
		hash = append(hash, fmt.Sprintf("iif(n & 63 = 63, %s, h%d)", state[k], k))
	}
	scheduled := fmt.Sprintf("iif((n + 1) & 63 < 16, %s, (w0 + %s + w9 + %s) & %s)", wordAt("((n + 1) >> 6) * 16 + ((n + 1) & 15)"),
		xor(rotated("w1", 7), rotated("w1", 18), "(w1 >> 3)"), xor(rotated("w14", 17), rotated("w14", 19), "(w14 >> 10)"), word)

	initial := strings.Join(start[:8], ", ")
	padded := "SELECT hex(m) || '80' || hex(zeroblob((55 - length(m)) & 63)) || printf('%%016X', 8 * length(m)) AS message " +
		"FROM (SELECT CAST(%s AS BLOB) AS m)"
	return fmt.Sprintf("(WITH RECURSIVE rounds(message, n, %s, %s, %s) AS (\n"+
		"    SELECT message, 0, %[4]s, %[4]s, %s%s FROM (%s)\n"+
		"    UNION ALL SELECT message, n + 1, %s,\n    %s,\n    %s, %s FROM rounds WHERE 2 * n < length(message))\n"+
		"    SELECT h0 FROM rounds WHERE 2 * n = length(message))",
		numbered("s", 0, 8), numbered("h", 0, 8), numbered("w", 0, 16), initial, strings.Repeat("0, ", 15), wordAt("0"), padded,
		strings.Join(state, ", "), strings.Join(hash, ", "), numbered("w", 1, 16), scheduled)
}

const word = "4294967295" // The mask of 32 bits.

func fraction(x float64) string { return fmt.Sprint(uint32((x - math.Floor(x)) * (1 << 32))) }

func rotated(x string, by int) string {
	return fmt.Sprintf("(((%[1]s >> %[2]d) | (%[1]s << %[3]d)) & %[4]s)", x, by, 32-by, word)
}

func majority(a, b, c string) string {
	return fmt.Sprintf("((%[1]s & %[2]s) | (%[1]s & %[3]s) | (%[2]s & %[3]s))", a, b, c)
}

// xor is the sum of three words without its carries.
func xor(a, b, c string) string {
	return fmt.Sprintf("(%s + %s + %s - 2 * %s)", a, b, c, majority(a, b, c))
}

// wordAt reads one from the message, which is in hexadecimal.
func wordAt(place string) string {
	var digits []string
	for k := range 8 {
		digits = append(digits, fmt.Sprintf("(instr('123456789ABCDEF', substr(message, 8 * (%s) + %d, 1)) << %d)", place, k+1, 28-4*k))
	}
	return strings.Join(digits, " + ")
}

func numbered(letter string, from, to int) string {
	var names []string
	for k := from; k < to; k++ {
		names = append(names, fmt.Sprint(letter, k))
	}
	return strings.Join(names, ", ")
}
