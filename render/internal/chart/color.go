package chart

import (
	"fmt"
	"image/color"
)

// A Color has a shade for light pages and one for dark pages. The hues are
// Okabe and Ito's, which readers with any common colour blindness tell apart.
type Color int

// The colours. Blue stands for the first action or outcome, and Orange for the
// second.
const (
	Ink Color = iota // The colour of text.
	Blue
	Orange
	Green
	Purple
	Sky
	Amber
	Grey

	muted // Ticks and their labels.
	faint // Grid lines.
	paper // The background.
	slate // With silver, the tones of a chart without colour.
	silver
)

// Cycle returns the i-th colour of a sequence for series that have no colours
// of their own. It repeats after eight.
func Cycle(i int) Color {
	order := [...]Color{Blue, Orange, Green, Purple, Sky, Amber, Ink, Grey}
	return order[max(i, 0)%len(order)]
}

type shades struct{ light, dark uint32 }

var palette = [...]shades{
	Ink:    {0x1f2328, 0xe6e8eb},
	Blue:   {0x0072b2, 0x5aaef0},
	Orange: {0xd55e00, 0xf58a42},
	Green:  {0x009e73, 0x2fc79c},
	Purple: {0xcc79a7, 0xdf96bf},
	Sky:    {0x56b4e9, 0xa9dcf7},
	Amber:  {0xe69f00, 0xf2c94c},
	Grey:   {0xa3a9b0, 0x858c94},
	muted:  {0x555c64, 0xaab1b9},
	faint:  {0xe7e9ec, 0x33373c},
	paper:  {0xffffff, 0x111111},
	slate:  {light: 0x808080},
	silver: {light: 0xb8b8b8},
}

// heatSteps colours the tenths of a share. They stay close to the background
// so that points drawn on top remain the darkest, or brightest, thing.
var heatSteps = [...]shades{
	{0xf7c69f, 0x66340f}, {0xf9d2b3, 0x572e11}, {0xfadec7, 0x472813}, {0xfceadb, 0x372214}, {0xfef6ef, 0x261c16},
	{0xf2f7fb, 0x161e26}, {0xe0edf6, 0x152838}, {0xcee3f2, 0x14324a}, {0xbcd9ed, 0x133b5c}, {0xaacee8, 0x12446d},
}

func hex(rgb uint32) string { return fmt.Sprintf("#%06x", rgb) }

func nrgba(rgb uint32, opacity float64) color.NRGBA {
	return color.NRGBA{
		R: uint8(rgb >> 16 & 0xff),
		G: uint8(rgb >> 8 & 0xff),
		B: uint8(rgb & 0xff),
		A: uint8(255 * opacity),
	}
}
