package export

import (
	"math"
	"math/bits"

	"github.com/pbnb/pbnb/pbnb/internal/formula"
)

// This file spells the operations of a formula. Engines differ on a division by zero, on how to round,
// and on the last bit of exp and log, so it follows package formula step by step.

func (q *query) unary(op string, x expr) expr {
	switch op {
	case formula.Negative:
		return q.f("(%s * %s)", x, -1.0) // SQLite would subtract it from 0, which loses the sign of a zero.
	case "plus":
		return x
	case "not":
		return q.indicator(q.f("%s = 0", x))
	case "missing":
		return q.indicator(q.f("%s IS NULL", x))
	case "abs", "ceil", "floor":
		return q.f(op+"(%s)", x)
	case "round":
		return q.round(x)
	case "sqrt":
		return q.sqrt(x)
	case "exp":
		return q.exp(x)
	case "log":
		return q.log(x)
	}
	q.fail("the query cannot work out %s", op)
	return null
}

func (q *query) binary(op string, a, b expr) expr {
	switch op {
	case "+", "-", "*":
		return q.defined(q.f("%s "+op+" %s", a, b))
	case "/":
		return q.divide(a, b)
	case "==":
		return q.indicator(q.f("%s = %s", a, b))
	case "<", "<=", ">", ">=":
		return q.indicator(q.f("%s "+op+" %s", a, b))
	case "??":
		return q.f("COALESCE(%s, %s)", a, b)
	case "max":
		return q.let(q.f("CASE WHEN %[1]s >= %[2]s THEN %[1]s WHEN %[1]s < %[2]s THEN %[2]s END", q.let(a), q.let(b)))
	case "min":
		return q.let(q.f("CASE WHEN %[1]s <= %[2]s THEN %[1]s WHEN %[1]s > %[2]s THEN %[2]s END", q.let(a), q.let(b)))
	case "mod":
		return q.mod(a, b)
	case "pow":
		return q.power(a, b)
	}
	q.fail("the query cannot work out %s", op)
	return null
}

// defined is NULL where a number is NaN, as infinity less infinity is.
func (q *query) defined(x expr) expr { return q.let(q.f(q.notNaN, x)) }

// divide gives an infinity for a division by zero. The angle tells −0 from 0.
func (q *query) divide(a, b expr) expr {
	return q.defined(q.f("CASE WHEN %[2]s <> 0 THEN %[1]s / %[2]s ELSE %[1]s * atan2(%[2]s, %[3]s) * %[4]s END",
		q.let(a), q.let(b), -1.0, infinity))
}

// round takes a half away from zero.
func (q *query) round(x expr) expr {
	return q.let(q.f("CASE WHEN abs(%[1]s - trunc(%[1]s)) >= 0.5 THEN trunc(%[1]s) + sign(%[1]s) ELSE trunc(%[1]s) END", q.let(x)))
}

func (q *query) sqrt(x expr) expr {
	return q.let(q.f("CASE WHEN %[1]s >= 0 THEN sqrt(%[1]s) END", q.let(x)))
}

// mod is exact, like math.Mod, for whole numbers and for a quotient below 2²⁶. PostgreSQL has no
// such function. The divisor is split in two, by Dekker's method, so that its multiples are exact.
func (q *query) mod(a, b expr) expr {
	a, b = q.let(a), q.let(b)
	size := q.let(q.f("CASE WHEN abs(%[1]s) < %[2]s THEN abs(%[1]s) END", a, infinity))
	step := q.let(q.f("CASE WHEN abs(%[1]s) < %[2]s AND %[1]s <> 0 THEN abs(%[1]s) END", b, infinity))
	high := q.let(q.f("%[1]s * %[2]s - (%[1]s * %[2]s - %[1]s)", step, float64(1<<27+1)))
	times := q.let(q.f("floor(%s / %s)", size, step))
	rest := q.let(q.f("%[1]s - %[2]s * %[3]s - %[2]s * (%[4]s - %[3]s)", size, times, high, step))
	return q.let(q.cases([]when{
		{q.f("%s IS NOT NULL AND abs(%s) = %s", size, b, infinity), a},
		{q.f("%s < 0", rest), q.f("(%s + %s) * sign(%s)", rest, step, a)}, // The quotient was rounded up to a whole number.
	}, q.f("%s * sign(%s)", rest, a)))
}

// Beyond these, exp gives 0 or infinity. PostgreSQL stops at a result that is too small or too large.
const leastExponent, greatestExponent = -708.0, 709.0

func (q *query) exp(x expr) expr {
	x = q.let(x)
	within := q.let(q.f("CASE WHEN %[1]s BETWEEN %[2]s AND %[3]s THEN %[1]s END", x, leastExponent, greatestExponent))
	k := q.round(q.f("%s / %s", within, math.Ln2))
	r := q.let(q.f("%[1]s - %[2]s * %[3]s - %[2]s * %[4]s", within, k, formula.Ln2High, formula.Ln2Low))
	sum := q.literal(1)
	for n := 14.0; n >= 1; n-- {
		sum = q.f("(%s * %s / %s + %s)", sum, r, n, 1.0)
	}
	return q.let(q.cases([]when{
		{q.f("%s < %s", x, leastExponent), q.literal(0)},
		{q.f("%s > %s", x, greatestExponent), q.literal(infinity)},
	}, q.f("%s * power(%s, %s)", sum, 2.0, k)))
}

func (q *query) log(x expr) expr {
	x = q.let(x)
	within := q.let(q.f("CASE WHEN %[1]s > 0 AND %[1]s < %[2]s THEN %[1]s END", x, infinity))
	// The engine's own logarithm only guesses the power of 2, to within one.
	guess := q.let(q.f("floor(ln(%s) / %s)", within, math.Ln2))
	k := q.let(q.f("CASE WHEN %[1]s / power(%[2]s, %[3]s) < %[4]s THEN %[3]s ELSE %[3]s + 1 END", within, 2.0, guess, math.Sqrt2))
	m := q.let(q.f("%s / power(%s, %s)", within, 2.0, k))
	s := q.let(q.f("(%[1]s - 1) / (%[1]s + 1)", m))
	sum := q.literal(2.0 / 23)
	for n := 21.0; n >= 1; n -= 2 {
		sum = q.f("(%[1]s * (%[2]s * %[2]s) + %[3]s)", sum, s, 2/n)
	}
	return q.let(q.cases([]when{
		{q.f("%s = 0", x), q.literal(-infinity)},
		{q.f("%s = %s", x, infinity), x},
	}, q.f("%[1]s * %[2]s + (%[3]s * %[4]s + %[1]s * %[5]s)", k, formula.Ln2High, s, sum, formula.Ln2Low)))
}

// exponentBits limits the whole exponents that are multiplied out. Larger ones go by the logarithm.
const exponentBits = 12

// powerOf is for an exponent that is a number, and not negative.
func (q *query) powerOf(x expr, y float64) expr {
	switch {
	case y == 0.5:
		return q.sqrt(x)
	case y == math.Trunc(y) && y < 1<<exponentBits:
		return q.multiplyOut(q.let(x), q.literal(y), bits.Len(uint(y)))
	}
	return q.byLogarithm(x, q.literal(y))
}

func (q *query) power(x, y expr) expr {
	x, y = q.let(x), q.let(y)
	whole := q.let(q.f("CASE WHEN %[1]s = trunc(%[1]s) AND abs(%[1]s) < %[2]s THEN abs(%[1]s) END", y, 1<<exponentBits))
	product := q.multiplyOut(x, whole, exponentBits)
	return q.let(q.cases([]when{
		{q.f("%s = 1 AND %s IS NOT NULL", x, y), x},
		{q.f("%s = 0.5", y), q.sqrt(x)},
		{q.f("%s IS NULL", whole), q.byLogarithm(x, y)},
		{q.f("%s < 0", y), q.divide(q.literal(1), product)},
	}, product))
}

func (q *query) byLogarithm(x, y expr) expr { return q.exp(q.binary("*", y, q.log(x))) }

// multiplyOut raises a named x to a whole n of so many bits, by repeated squaring.
func (q *query) multiplyOut(x, n expr, width int) expr {
	factors := []expr{q.f("CASE WHEN %s IS NOT NULL THEN %s END", x, 1.0)}
	for bit := range width {
		size := float64(int(1) << bit)
		factors = append(factors, q.f("CASE WHEN floor(%[1]s / %[2]s) > 2 * floor(%[1]s / %[2]s / 2) THEN %[3]s ELSE %[4]s END", n, size, x, 1.0))
		x = q.let(q.f("CASE WHEN %[1]s >= %[2]s THEN %[3]s * %[3]s END", n, 2*size, x))
	}
	return q.let(join(factors, " * "))
}

// log1p is like formula.Log1p, for a named x.
func (q *query) log1p(x expr) expr {
	u := q.let(q.f("%s + 1", x))
	return q.f("CASE WHEN %[1]s <> 1 THEN %[2]s * (%[3]s / (%[1]s - 1)) ELSE %[3]s END", u, q.log(u), x)
}

// logistic is like formula.Logistic. It keeps far enough from 0 that a payoff can be multiplied by it.
func (q *query) logistic(x expr) expr {
	return q.let(q.f("1 / (1 + %s)", q.exp(q.smaller(q.unary(formula.Negative, x), 500.0))))
}
