package chart

import (
	"math"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode"

	"codeberg.org/go-fonts/liberation/liberationsansbold"
	"codeberg.org/go-fonts/liberation/liberationsansregular"
	"golang.org/x/image/font/sfnt"
	"gonum.org/v1/plot/font"
)

// Sizes of type, in pixels.
const (
	tickSize     = 12
	labelSize    = 13
	titleSize    = 14
	leading      = 14 // Between the lines of a label.
	titleLeading = 17
)

// fontStack lists fonts with the metrics of Liberation Sans, which measures all text.
const fontStack = "Liberation Sans,Arial,Helvetica,sans-serif"

// typefaces holds the regular and the bold font. Importing the root package of
// gonum/plot would link twelve into every notebook cell.
var typefaces = sync.OnceValue(func() (fonts [2]*sfnt.Font) {
	for i, ttf := range [][]byte{liberationsansregular.TTF, liberationsansbold.TTF} {
		var err error
		if fonts[i], err = sfnt.Parse(ttf); err != nil {
			panic("chart: embedded font: " + err.Error())
		}
	}
	return fonts
})

// face returns the font of a size. Titles alone are bold.
func face(size float64) font.Face {
	f := font.Face{
		Font: font.Font{Typeface: "Liberation", Variant: "Sans", Size: font.Length(size)},
		Face: typefaces()[0],
	}
	if size == titleSize {
		f.Face = typefaces()[1]
		f.Font.Weight = 3 // Bold, in the scale of x/image/font.
	}
	return f
}

// advances remembers the widths of letters, in ems: by rune for the regular font,
// and by its negative for the bold one.
var advances sync.Map

// advance returns the width of a letter. There is no kerning, as in a PDF.
func advance(r rune, size float64) float64 {
	key := r
	if size == titleSize {
		key = -r
	}
	if known, ok := advances.Load(key); ok {
		return size * known.(float64)
	}
	f := face(size)
	f.Font.Size = 1 // So that the result is the same whichever size asks first.
	ems := float64(f.Width(string(r)))
	if r >= 0x2e80 { // East Asian scripts are square, and wider than our font's stand-in.
		ems += 0.3
	}
	advances.Store(key, ems)
	return size * ems
}

// textWidth returns the width of the widest line of s.
func textWidth(s string, size float64) float64 {
	widest := 0.0
	for line := range strings.SplitSeq(s, "\n") {
		width := 0.0
		for _, r := range line {
			width += advance(r, size)
		}
		widest = max(widest, width)
	}
	return widest
}

// lacks reports whether the font has no glyph for a letter.
func lacks(r rune) bool {
	glyph, _ := typefaces()[0].GlyphIndex(nil, r) // An error gives glyph 0 too.
	return glyph == 0
}

// Missing returns the letters of the picture that a PDF or a PNG cannot show.
func (l *Layout) Missing() string {
	var missing []rune
	for _, r := range l.Text() {
		if lacks(r) && !slices.Contains(missing, r) {
			missing = append(missing, r)
		}
	}
	return string(missing)
}

// Plain returns s as one line of valid UTF-8 without control characters, which
// XML forbids.
func Plain(s string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) || r == 0xfffe || r == 0xffff {
			return ' '
		}
		return r
	}, s)
}

// Number formats v for reading, to three significant digits but with every
// digit before the point: 0.0123, 45.7, 12,346. NaN is a dash.
func Number(v float64) string {
	size := math.Abs(v)
	switch {
	case math.IsNaN(v):
		return "–"
	case math.IsInf(v, 0):
		return strings.NewReplacer("+", "", "-", "−", "Inf", "∞").Replace(strconv.FormatFloat(v, 'g', -1, 64))
	case v == 0:
		return "0"
	case size >= 1e9 || size < 1e-4:
		return scientific(v, 3)
	case v == math.Trunc(v):
		return Fixed(v, 0)
	}
	s := Fixed(v, max(0, 2-int(math.Floor(math.Log10(size)))))
	if strings.Contains(s, ".") {
		s = strings.TrimSuffix(strings.TrimRight(s, "0"), ".")
	}
	return s
}

// NumberIn is [Number] for a value of a column or an axis that runs from lo to
// hi. If these may be years, it has no comma.
func NumberIn(v, lo, hi float64) string {
	if years(lo, hi) {
		return strings.ReplaceAll(Number(v), ",", "")
	}
	return Number(v)
}

// years reports whether a range may be one of years. Other numbers in it read
// as well without a comma.
func years(lo, hi float64) bool { return lo >= 1000 && hi < 2500 }

// Percent formats a share: 0.25 is 25%.
func Percent(share float64) string {
	switch {
	case math.IsNaN(share):
		return "–"
	case share > 0 && share < 0.001:
		return "<0.1%"
	case share > 0.999 && share < 1-1e-9:
		return ">99.9%"
	}
	return strings.TrimSuffix(Fixed(100*share, 1), ".0") + "%"
}

// Fixed formats a finite v with the given decimals, thousands separators and a
// true minus sign.
func Fixed(v float64, decimals int) string {
	digits := strconv.FormatFloat(math.Abs(v), 'f', decimals, 64)
	whole, _, _ := strings.Cut(digits, ".")
	for i := len(whole) - 3; i > 0; i -= 3 {
		digits = digits[:i] + "," + digits[i:]
	}
	if v < 0 && strings.ContainsAny(digits, "123456789") {
		return "−" + digits
	}
	return digits
}

func scientific(v float64, digits int) string {
	mantissa, exponent, _ := strings.Cut(strconv.FormatFloat(v, 'e', digits-1, 64), "e")
	if strings.Contains(mantissa, ".") {
		mantissa = strings.TrimSuffix(strings.TrimRight(mantissa, "0"), ".")
	}
	power, _ := strconv.Atoi(exponent)
	return strings.ReplaceAll(mantissa+"e"+strconv.Itoa(power), "-", "−")
}
