package formula

// A Term is a part of a formula, once the kinds of its columns have settled what it means.
// [Formula.Eval] works it out on rows, and an exporter spells it in another language.
type Term struct {
	// Op is one of the constants below, an operator such as "+", "<=", "and" or "??", or a
	// function such as "log". One that takes two values is folded over any more.
	Op   string
	Args []*Term

	Value  float64 // Of a Constant.
	Text   string  // Of a Quoted.
	Column int     // Its place in [Formula.Columns].
}

// The terms that give a number, besides the operators and functions.
const (
	Constant    = "constant"
	NumberOf    = "number of"    // A column's number.
	CodeOf      = "code of"      // The code behind a column's label, or else the number that it spells.
	DayOf       = "day of"       // A column's date, in days from 1970.
	Spells      = "spells"       // Whether a column's label spells the number Args[0], with true as 1 and false as 0.
	If          = "ifelse"       // Args[1] where Args[0] holds, and else Args[2].
	Negative    = "negative"     // Minus Args[0].
	SameText    = "same text"    // Whether two texts are equal.
	MissingText = "missing text" // Whether a text is missing.
)

// The terms that give a text.
const (
	Quoted = "quoted"
	TextOf = "text of" // A column's text.
	TextIf = "text if" // Like If.
	TextOr = "text or" // Args[0], or Args[1] where that is missing.
)

// IsText reports whether the term gives a text.
func (t *Term) IsText() bool {
	return t.Op == Quoted || t.Op == TextOf || t.Op == TextIf || t.Op == TextOr
}

func constant(v float64) *Term { return &Term{Op: Constant, Value: v} }

func applied(op string, args ...*Term) *Term { return &Term{Op: op, Args: args} }

// Term returns the formula as a number. There is one input for each of f.Columns, in that
// order, and their rows are not read.
func (f *Formula) Term(inputs []Input) (*Term, error) {
	t, err := (&compiler{f: f, inputs: inputs}).number(f.root, 0)
	if err != nil {
		return nil, f.blame(err)
	}
	return t, nil
}

// TextTerm is like Term for a formula that gives text. It returns nil for any other.
func (f *Formula) TextTerm(inputs []Input) (*Term, error) {
	c := &compiler{f: f, inputs: inputs}
	if !c.isText(f.root) {
		return nil, nil
	}
	t, err := c.text(f.root, 0)
	if err != nil {
		return nil, f.blame(err)
	}
	return t, nil
}
