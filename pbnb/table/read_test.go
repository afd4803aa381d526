package table_test

import (
	"encoding/csv"
	"errors"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/encoding/unicode/utf32"
	"pgregory.net/rapid"

	"github.com/pbnb/pbnb/pbnb/table"
)

const (
	header = "town,amount,rate,paid\n"
	body   = "Zürich,1250,0.05,yes\nBern,-800,,no\nZürich,12000.5,0.125,yes\n,40,0.2,yes\nBern,3000,0.07,no\nBern,7,0,yes\n"
	clean  = header + body
	// The same table, as show spells it.
	cleanShown = "town:Zürich|Bern|Zürich||Bern|Bern; amount=1250|-800|12000.5|40|3000|7; rate=0.05||0.125|0.2|0.07|0; paid:yes|no|yes|yes|no|yes"
)

func swap(text string, pairs ...string) string { return strings.NewReplacer(pairs...).Replace(text) }

// prefixed puts a cell before each line.
func prefixed(text string, cells ...string) string {
	lines := strings.SplitAfter(text, "\n")
	for i, cell := range cells {
		lines[i] = cell + lines[i]
	}
	return strings.Join(lines, "")
}

func encoded(e encoding.Encoding, text string) string {
	out, err := e.NewEncoder().String(text)
	if err != nil {
		panic(err)
	}
	return out
}

var (
	inWindows1252 = encoded(charmap.Windows1252, swap(clean, ",", ";", ".", ",", "1250", "1.250 €"))
	inWindows1250 = encoded(charmap.Windows1250, "a,b\nŁódź,1\n")
	inBareUTF16   = encoded(unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM), clean)
	inUTF32       = encoded(utf32.UTF32(utf32.LittleEndian, utf32.UseBOM), clean)
)

func resavings(t testing.TB) map[string]string {
	t.Helper()
	tabs, german := swap(clean, ",", "\t"), swap(clean, ",", ";", ".", ",")
	return map[string]string{
		"clean":               clean,
		"semicolons":          swap(clean, ",", ";"),
		"tabs":                tabs,
		"bars":                swap(clean, ",", " | "),
		"spaces":              swap(swap(clean, ",,", ",NA,", "\n,", "\nNA,"), ",", "   "),
		"CRLF":                swap(clean, "\n", "\r\n"),
		"CR":                  swap(clean, "\n", "\r"),
		"no last line end":    strings.TrimSpace(clean),
		"Ctrl-Z":              clean + "\x1a",
		"padding":             swap(clean, ",", " ,\u00a0"),
		"padded quotes":       `"` + strings.TrimSuffix(swap(clean, ",", `" , "`, "\n", "\"\n\""), `"`),
		"BOM":                 "\ufeff" + clean,
		"UTF-16":              encoded(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM), tabs),
		"UTF-16BE":            encoded(unicode.UTF16(unicode.BigEndian, unicode.UseBOM), clean),
		"decomposed accent":   strings.Replace(clean, "ü", "u\u0308", 1),
		"gzip":                gzipped(t, clean),
		"zip":                 archived(t, "data/", "", "data/loans.csv", clean, "__MACOSX/data/._loans.csv", "x", "README.txt", "Loans", "codes.txt", "x"),
		"zip with a codebook": archived(t, "data.txt", clean, "codebook.csv", "name,meaning\n"+strings.Repeat("town,where the borrower lives\n", 9)),
		"zip of descriptions": archived(t, "job_descriptions.csv", clean, "citation.txt", "Smith,2020\nJones,2021\n"),
		"zip with pictures":   archived(t, "metadata.csv", clean, "images/1.jpg", "x", "images/2.jpg", "y"),
		"survey export":       "town,amount,rate,paid\nWhere?,How much?,Rate?,Paid?\n" + strings.Repeat(`"{""ImportId"":""QID""}",`, 3) + "{}\n" + body,
		"gzip in a zip":       archived(t, "loans.data", gzipped(t, clean), "loans.names", "x"),
		"gzip in two members": gzipped(t, header) + gzipped(t, body),
		"decimal commas":      german,
		"quoted commas":       swap(clean, "12000.5", `"12000,5"`, "0.05", `"0,05"`, "0.125", `"0,125"`, "0.2", `"0,2"`, "0.07", `"0,07"`),
		"thousands commas":    swap(clean, "1250", `"1,250"`, "12000.5", `"12,000.50"`),
		"thousands points":    swap(german, "1250", "1.250", "12000,5", "12.000,5"),
		"thousands spaces":    swap(german, "1250", "1\u202f250", "12000,5", "12 000,5"),
		"Swiss thousands":     swap(clean, "1250", "CHF 1'250", "12000.5", "12’000.5"),
		"currency":            swap(clean, "1250", "$1250", "-800", "-$800", "40,", "$ 40.00,"),
		"accountant's minus":  swap(clean, "-800", "($800.00)"),
		"other minus signs":   swap(clean, "-800", "−800", "1250", "+1.25e3"),
		"trailing minus":      swap(clean, "-800", "800-"),
		"full-width digits":   swap(clean, "1250", "１２５０"),
		"percent":             swap(clean, "0.05", "5%", "0.125", "12.5 %", "0.2", "20%", "0.07", "7%"),
		"missing as NA":       swap(clean, ",,", ",NA,", "\n,", "\nNA,"),
		"missing as ?":        swap(clean, ",,", ", ?,", "\n,", "\n?,"),
		"missing as a dash":   swap(clean, ",,", ",-,"),
		"title":               "Loans, as of May\n\n" + clean,
		"padded title":        "Loans,,,\n,,,\n" + clean,
		"titles with commas":  "Loans, May\nBern, Zürich\n" + german,
		"comments":            "# Source: bank\n# Rows: 6\n" + swap(clean, "\n,40", "\n# checked\n,40"),
		"details above":       "Rows,6,2024\n" + clean,
		"separator hint":      "sep=;\n" + german,
		"serial names above":  "X1,X2,X3,Y\n" + clean,
		"each line in quotes": `"` + strings.TrimSuffix(swap(clean, "\n", "\"\n\""), `"`),
		"Markdown":            "| " + strings.TrimSuffix(swap(header+"---,--:,--:,---\n"+body, ",", " | ", "\n", " |\n| "), "| "),
		"NumPy's header":      "# " + clean,
		"letters above":       "A,B,C,D\n" + clean,
		"numbers above":       "1,2,3,4\n" + clean,
		"descriptions above":  "Home town,Sum lent,Yearly rate,Was it repaid?\n" + clean,
		"group names above":   "Place,Money,,\n" + clean,
		"name in upper row":   "town,Money,Money,Result\n,amount,rate,paid\n" + body,
		"units below":         header + ",EUR,%,\n" + body,
		"header again":        swap(clean, "\n,40", "\n"+header+",40"),
		"blank rows":          "\n" + swap(clean, "\nBern", "\n,,,\n \nBern") + ",,,\n\n",
		"blank columns":       "," + swap(clean, ",", ",,", "\n", ",\n,"),
		"separator ends data": header + swap(body, "\n", ",\n"),
		"R's write.csv":       prefixed(clean, `"",`, `"1",`, `"2",`, `"5",`, `"5.1",`, `"7",`, `"9",`),
		"R's write.table":     prefixed(tabs, "", "a\t", "b\t", "c\t", "d\t", "e\t", "f\t"),
		"pandas' index":       prefixed(clean, "Unnamed: 0,", "0,", "1,", "2,", "3,", "4,", "5,"),
		"a column twice":      swap(clean, "paid", "paid,paid", "yes", "yes,yes", "no", "no,no"),
	}
}

func TestResavingsReadAsTheCleanFile(t *testing.T) {
	want := parse(t, clean).Fingerprint()
	for name, text := range resavings(t) {
		t.Run(name, func(t *testing.T) {
			got := parse(t, text)
			if show(got) != cleanShown || got.Fingerprint() != want {
				t.Errorf("got  %s\nwant %s", show(got), cleanShown)
			}
			wantWarning(t, got, "")
		})
	}
}

var readings = []struct {
	name, text, want, warning string
	option                    table.Option
}{
	{name: "like the bank's file", text: "\"age\";\"cons.idx\";\"rate\";\"y\"\n30;92.893;-1.8;\"no\"\n39;93.994;1.1;\"yes\"\n",
		want: "age=30|39; cons.idx=92.893|93.994; rate=-1.8|1.1; y:no|yes"},
	{name: "like the census file", text: "age, work-class, Y\n25, Private, <=50K.\n18, ?, >50K.\n", want: "age=25|18; work-class:Private|; Y:<=50K.|>50K."},
	{name: "like the card file", text: ",X1,X2,Y\r\nID,BAL,SEX,default next month\r\n1,20000,female,default\r\n2,-90,male,not default\r\n",
		want: "ID=1|2; BAL=20000|-90; SEX:female|male; default next month:default|not default"},

	{name: "one row", text: "a,b,c\n1.5,rent,\n", want: "a=1.5; b:rent; c="},
	{name: "one row of words", text: "a,b\nx,y\n", want: "a:x; b:y"},
	{name: "one row, one value", text: "a,b,c,d,e\n,,,,7\n", want: "a=; b=; c=; d=; e=7"},
	{name: "header alone", text: "a,b\n", want: "a=; b="},
	{name: "one column", text: "home town\nNew York\nSan José\n", want: "home town:New York|San José"},
	{name: "one column of decimal commas", text: "x\n1,5\n2,25\n", want: "x=1.5|2.25"},
	{name: "one column with a comma", text: "name\nAnn\n\"Lee, Bo\"\nCy\n", want: "name:Ann|Lee, Bo|Cy"},
	{name: "years as names", text: "land,2019,2020\nCH,1,5\nDE,3,4\n", want: "land:CH|DE; 2019=1|3; 2020=5|4"},
	{name: "a name that is also a level", text: "default,x\ndefault,1\nok,2\ndefault,3\n", want: "default:default|ok|default; x=1|2|3"},
	{name: "wrapped name", text: "\"net\nincome\",b\n1,2\n", want: "net income=1; b=2"},
	{name: "quotes", text: "a,b\n\"say \"\"hi\"\"\",1\n\"say \\\"ho\\\"\",2\n\"Big\" Joe,3\n5\" nail,4\n\"x\r\ny\",5\n\"C:\\\",6\n",
		want: "a:say \"hi\"|say \"ho\"|\"Big\" Joe|5\" nail|x\ny|C:\\; b=1|2|3|4|5|6"},
	{name: "quotes between tabs", text: "a\tb\tc\n\t \"x\" \t5\" nail\n1\t\ty\n", want: "a=|1; b:x|; c:5\" nail|y"},
	{name: "quotes between spaces", text: "\"x\" \"g\" \n1  \"a \\\"b\\\"\"  \n2\t\"\"\n", want: "x=1|2; g:a \"b\"|"},
	{name: "odd quotes before a break", text: "a,b\n\"x\" ,\"y\nz\"\n\"5\\\"\",w\n=\"v\",u\n", want: "a:x|5\"|v; b:y\nz|w|u"},
	{name: "semicolons within cells", text: "tags,n\na;b,1\nc;d,2\n", want: "tags:a;b|c;d; n=1|2"},
	{name: "None is an answer", text: "a,b\nNone,None\nSome,2\n", want: "a:None|Some; b=|2"},
	{name: "a unit on all", text: "term,grade\n36 months,1 poor\n60 months,5 good\n", want: "term=36|60; grade:1 poor|5 good"},
	{name: "lakhs", text: "a\tb\n12,34,567\t1\n", want: "a=1234567; b=1"},
	{name: "three decimals", text: "a,b\n1.313,x\n4.850,y\n", want: "a=1.313|4.85; b:x|y"},
	{name: "long codes", text: "id,b\n12345678901234567891,1\n12345678901234567892,2\n", want: "id:12345678901234567891|12345678901234567892; b=1|2"},
	{name: "dates", text: "a,b,c\n31/01/2024,1/31/2024 1:05 PM,3 Feb 2024\n1/2/2024,1/2/2024,\n",
		want: "a:2024-01-31|2024-02-01; b:2024-01-31 13:05:00|2024-01-02; c:2024-02-03|"},
	{name: "accountant's zero", text: "a,b\n $5.00 ,+2.\n $-   ,3\n", want: "a=5|0; b=2|3"},
	{name: "title beside a margin", text: ",Title,\n,,\n,a,b\n,1,x\n,2,y\n", want: "a=1|2; b:x|y"},
	{name: "one column, comma in its name", text: "\"town, land\"\nBern\nThun\n", want: "town, land:Bern|Thun"},
	{name: "average is a level", text: "a,b\ngood,1\naverage,2\n", want: "a:good|average; b=1|2"},
	{name: "m is no unit", text: "age,sex,pay\n,m,\n30,f,1\n40,f,2\n", want: "age=|30|40; sex:m|f|f; pay=|1|2"},
	{name: "title over two columns", text: "People\nname,age\nAnn,30\nBo,41\n", want: "name:Ann|Bo; age=30|41"},
	{name: "title one cell short", text: "People, May\nname,town,age\nAnn,Bern,30\nBo,Thun,41\n", want: "name:Ann|Bo; town:Bern|Thun; age=30|41"},
	{name: "a break in a group's name", text: "town,\"Money\nlent\",,,\n,a,b,c,d\nBern,1,2,3,4\nThun,5,6,7,8\n", want: "town:Bern|Thun; a=1|5; b=2|6; c=3|7; d=4|8"},
	{name: "R's defaults", text: "\"x\" \"g h\"\n\"1\" 1.5 \"a b\"\n\"2\" NA \"c\"\n", want: "x=1.5|; g h:a b|c"},
	{name: "a break in a cell is no gap", text: "a,b\n1,x\n2,\"y\nz\"\n,w\n", want: "a=1|2|; b:x|y\nz|w"},
	{name: "data below a level like a remark", text: "a,b\nby: post,1\nshop,2\nby: post,\nweb,\n", want: "a:by: post|shop|by: post|web; b=1|2||"},
	{name: "Total is a level", text: "a,b\nTotal,1\nPart,2\nTotal,3\n", want: "a:Total|Part|Total; b=1|2|3"},

	{name: "months", text: "a,b,c,d\nFeb-2018,2018m2,Feb-18,02/2018\nDEC-2017,2017m12,,12/2017\n", want: "a:2018-02|2017-12; b:2018-02|2017-12; c:2018-02|; d:2018-02|2017-12"},
	{name: "months with a point", text: "a,b\n2024.1,1\n2024.9,2\n2024.10,3\n2024.12,4\n", want: "a:2024-01|2024-09|2024-10|2024-12; b=1|2|3|4"},
	{name: "or a comma", text: "a;b\n2024,9;1\n2024,10;2\n", want: "a:2024-09|2024-10; b=1|2"},
	{name: "and a stated mark", option: table.Decimal('.'), text: "a;b\n2024.9;1\n2024.10;2\n", want: "a:2024-09|2024-10; b=1|2"},
	{name: "quarters, padded months and years", text: "a,b,c\n2024.1,2024.01,2024.1\n2024.4,2024.1,2024.25\n", want: "a=2024.1|2024.4; b=2024.01|2024.1; c=2024.1|2024.25"},
	{name: "keys", text: "a,b\n1,1\n1.1,2\n1.10,3\n", want: "a:1|1.1|1.10; b=1|2|3", warning: `both "1.1" and "1.10"`},
	{name: "months that were numbers", text: "a,b\n2024.1,1\n2024.9,2\n2024.11,3\n", want: "a:2024-01|2024-09|2024-11; b=1|2|3", warning: "no October"},
	{name: "a winter's months", text: "a,b\n2023.11,1\n2023.12,2\n2024.1,3\n", want: "a:2023-11|2023-12|2024-01; b=1|2|3"},
	{name: "heights padded by hand", text: "a,b\n1.7,1\n1.70,2\n1.65,3\n1.8,4\n", want: "a=1.7|1.7|1.65|1.8; b=1|2|3|4", warning: "read as the same number"},
	{name: "keys with commas", text: "a;b\n3,2;1\n3,20;2\n", want: "a:3,2|3,20; b=1|2", warning: `both "3,2" and "3,20"`},
	{name: "keys that are numbers", option: table.Decimal('.'), text: "a,b\n1.1,1\n1.10,2\n", want: "a=1.1|1.1; b=1|2", warning: "read as the same number"},
	{name: "amounts padded by hand", text: "a,b\n2.5,2.2\n2.50,2.20\n3.0,2.05\n3.00,2\n", want: "a=2.5|2.5|3|3; b=2.2|2.2|2.05|2", warning: `"b" has both "2.2" and "2.20"`},
	{name: "lists", text: "a,b\n\"1,3\",\"2,1\"\n2,\"4,2\"\n", want: "a:1,3|2; b:2,1|4,2", warning: `those of lists, as in "1,3"`},
	{name: "lists between tabs", text: "a\tb\n1,3\t1\n2,4\t2\n2\t3\n", want: "a:1,3|2,4|2; b=1|2|3", warning: "those of lists"},
	{name: "a longer list", text: "a;b\n1,3;0,5\n2;1\n3;1\n1,2,3;1\n", want: "a:1,3|2|3|1,2,3; b=0.5|1|1|1", warning: "those of lists"},
	{name: "lists that are numbers", option: table.Decimal(','), text: "a,b\n\"1,3\",1\n", want: "a=1.3; b=1"},
	{name: "no lists beside decimal commas", text: "a,b\n\"1,3\",\"0,25\"\n", want: "a=1.3; b=0.25", warning: "could also be a list"},
	{name: "no lists in grades or halves", text: "a;b\n1,3;1,5\n2,7;2,5\n3,3;3\n", want: "a=1.3|2.7|3.3; b=1.5|2.5|3"},
	{name: "times with a zone", text: "a,b\n2024-03-01 09:30:00+01,2024-03-01T00:30:00.5Z\n2024-04-01 00:30:00+02:00,2024-03-01 07:00:00 -0530\n",
		want: "a:2024-03-01 08:30:00|2024-03-31 22:30:00; b:2024-03-01 00:30:00.5|2024-03-01 12:30:00"},
	{name: "survey of words", text: "Q1,Q2\nYour town,Your job\n\"{\"\"ImportId\"\":1}\",{}\nBern,cook\n", want: "Q1:Bern; Q2:cook"},
	{name: "dates as the index", text: ",x\n2024-01-31,1\n2024-02-01,2\n", want: "V1:2024-01-31|2024-02-01; x=1|2"},
	{name: "dates as row names", text: "V1\tV2\n2024-01\t1\t3\n2024-02\t2\t4\n", want: "V0:2024-01|2024-02; V1=1|2; V2=3|4"},
	{name: "one column, a case with no value", text: "score\n2\n\"\"\n-2\n\"\"\n", want: "score=2||-2|"},
	{name: "a level alone in its row", text: "a,b,c\nx,1,1\nx\ny,2,2\n", want: "a:x|x|y; b=1||2; c=1||2", warning: "fewer cells"},
	{name: "a name alone in its row", text: "a,b,c\nAnn,1,1\nBo,,\nCy,2,2\n", want: "a:Ann|Bo|Cy; b=1||2; c=1||2"},
	{name: "heading", text: swap(clean, "\n,40", "\n\nLate loans\n,40"), want: cleanShown, warning: "Skipped line 6 as a heading"},
	{name: "padded headings", text: "a,b\nEarly,\n1,x\n2,y\nLate,\n3,x\n4,y\n", want: "a=1|2|3|4; b:x|y|x|y", warning: "2 such lines"},
	{name: "padded heading among labels", text: "a,b,c\nx,1,1\nx,2,2\nLate,,\nx,3,3\nx,4,4\n", want: "a:x|x|x|x; b=1|2|3|4; c=1|2|3|4", warning: "as a heading"},
	{name: "AllRows", option: table.AllRows(), text: "a,b\nShell,1\nTotal,2\n", want: "a:Shell|Total; b=1|2"},

	{name: "stray word", text: "a,b\n1,x\n\nabout 7,y\n3,x\n", want: "a=1||3; b:x|y|x", warning: `"about 7" in row 2 (line 4)`},
	{name: "stray word first", text: "a,b\nten,x\n2,y\n3,x\n4,y\n", want: "a=|2|3|4; b:x|y|x|y", warning: `"ten" in row 1 (line 2)`},
	{name: "stray word first, new label", text: "a,b\nten,z\n2,y\n3,y\n4,y\n5,y\n6,y\n", want: "a=2|3|4|5|6; b:y|y|y|y|y", warning: "Lines 1 and 2 both look like headers"},
	{name: "stray word, one column", text: "a\nten\n2\n3\n", want: "a=|2|3", warning: `"ten" in row 1`},
	{name: "spreadsheet error", text: "a,b\n#DIV/0!,1\ninf,2\n3,3\n", want: "a=||3; b=1|2|3", warning: `"#DIV/0!" in row 1`},
	{name: "superscript", text: "a,b\n1,1\n10²,2\n3,3\n", want: "a=1||3; b=1|2|3", warning: `"10²"`},
	{name: "two marks", text: "a;b\n1.5;1\n2,5;2\n3.5;3\n", want: "a=1.5||3.5; b=1|2|3", warning: `"2,5" in row 2`},
	{name: "two currencies", text: "a,b\n$1,1\n€2,2\n$3,3\n", want: "a=1||3; b=1|2|3", warning: `"€2" in row 2`},
	{name: "percent or not", text: "a,b\n1%,1\n2,2\n3%,3\n", want: "a=0.01||0.03; b=1|2|3", warning: `"2" in row 2`},
	{name: "open-ended count", text: "a\n0\n1\n3+\n2\n3+\n0\n3+\n", want: "a:0|1|3+|2|3+|0|3+", warning: "was read as categories"},
	{name: "leading zeros", text: "zip,b\n01234,1\n=\"00501\",2\n", want: "zip=1234|501; b=1|2", warning: "leading zero"},
	{name: "no header", text: "1,a\n5,b\n3,a\n", want: "V1=1|5|3; V2:a|b|a", warning: "Line 1 looks like data"},
	{name: "totals", text: clean + "Total,15497.5,,\n", want: cleanShown, warning: "Skipped line 8"},
	{name: "footnote", text: clean + "\nSource: bank,,,\nMay\n", want: cleanShown, warning: "lines 9 to 10"},
	{name: "a gap below a break in a cell", text: "a,b\n1,x\n2,\"y\nz\"\n\n,w\n", want: "a=1|2; b:x|y\nz", warning: "Skipped line 6"},
	{name: "code fence", text: "```csv\n" + clean + "```\n", want: cleanShown, warning: "Skipped line 9"},
	{name: "short line", text: "a,b,c\n1,2,3\n4,5\n7,8,9\n", want: "a=1|4|7; b=2|5|8; c=3||9", warning: "Line 3 has fewer cells"},
	{name: "repeated names", text: "a,a,a_2\n1,2,3\n", want: "a=1; a_3=2; a_2=3", warning: `"a_3"`},
	{name: "unnamed data", text: ",b,c\n1.5,2,3\n1.5,4,5\n", want: "V1=1.5|1.5; b=2|4; c=3|5", warning: "no name"},
	{name: "day or month", text: "a,b\n01/02/2024,1\n", want: "a:01/02/2024; b=1", warning: "DayFirst"},

	{name: "Encoding", option: table.Encoding("windows-1251"), text: "a,b\n\xcc\xee\xf1\xea\xe2\xe0,1\n", want: "a:Москва; b=1"},
	{name: "Encoding, Polish", option: table.Encoding("windows-1250"), text: inWindows1250, want: "a:Łódź; b=1"},
	{name: "Encoding, after a mark of UTF-8", option: table.Encoding("windows-1252"), text: "\ufeffa,b\n\xfc,1\n", want: "a:ü; b=1"},
	{name: "Encoding, wrong", option: table.Encoding("utf-8"), text: "a,b\n\xfc,1\n", want: "a:\ufffd; b=1", warning: "Line 2 has bytes"},
	{name: "Encoding, Western", option: table.Encoding("windows-1252"), text: inWindows1252, want: cleanShown},
	{name: "Encoding, UTF-16", option: table.Encoding("utf-16be"), text: inBareUTF16, want: cleanShown},
	{name: "Encoding, UTF-32", option: table.Encoding("utf-32"), text: inUTF32, want: cleanShown},
	{name: "Decimal point", option: table.Decimal('.'), text: "a;b\n1.234;1\n", want: "a=1.234; b=1"},
	{name: "Decimal comma", option: table.Decimal(','), text: "a;b\n1.234;1\n", want: "a=1234; b=1"},
	{name: "Separator", option: table.Separator(':'), text: "a:b\n1,5:2\n", want: "a=1.5; b=2"},
	{name: "Header", option: table.Header(2), text: "a,\"b\n7,9\n1,2\n", want: "7=1; 9=2"},
	{name: "Header 0", option: table.Header(0), text: "a,b\nc,d\n", want: "V1:a|c; V2:b|d"},
	{name: "Missing", option: table.Missing("-9", "refused"), text: "a,b\n-9.0,x\n2,refused\n", want: "a=|2; b:x|"},
	{name: "Verbatim", option: table.Verbatim("a", "b"), text: "a,b,c\n007,NA,1\n7,ZA,2\n", want: "a:007|7; b:NA|ZA; c=1|2"},
	{name: "Only", option: table.Only("C", "a"), text: "a,b,c\n1,007,3\n", want: "a=1; c=3"},
	{name: "DayFirst", option: table.DayFirst(false), text: "a,b\n01/02/2024,1\n", want: "a:2024-01-02; b=1"},
}

func TestReadings(t *testing.T) {
	for _, c := range readings {
		t.Run(c.name, func(t *testing.T) {
			got := parse(t, c.text, c.option)
			if show(got) != c.want {
				t.Errorf("got  %s\nwant %s", show(got), c.want)
			}
			wantWarning(t, got, c.warning)
		})
	}
}

func TestRefusalsNameTheCause(t *testing.T) {
	zipped := gzipped(t, clean)
	for _, c := range []struct {
		text, want string
		option     table.Option
	}{
		{text: "", want: "empty"},
		{text: " \n,,\n", want: "empty"},
		{text: "a;b\n1.234;1\n", want: `row 1 (line 2), column "a": "1.234" could be 1.234 or 1234`},
		{text: "a\tb\n1,234\t1\n", want: "table.Decimal"},
		{text: "a\tb\n800\t1\n1.250\t2\n", want: "table.Decimal"},
		{text: "a,b\n1,2\n3,4\n5,6,7\n8,9\n1,2\n", want: "line 4 has 3 cells"},
		{text: "a,b\n1,5,2\n1,7,3\n", want: "one cell more than the header"},
		{text: "a,b\n1,x\n2,\"y\n3,z\n", want: "line 3: the quote"},
		{text: "a,b\n1,x\n2,\"y\n3,\"z\"\n", want: "line 3: the quote"},
		{text: inWindows1250, want: "line 2 is not Unicode text: save the file as UTF-8, or state its encoding with table.Encoding"},
		{text: inWindows1252, want: "windows-1252 (Western"},
		{text: "a,b\n" + strings.Repeat("ü,1\n", 5000) + "\xfc,2\n", want: "line 5002 is not Unicode"},
		{text: "\ufeffa,b\n\xfc,1\n", want: "line 2 is not Unicode"},
		{text: "a,b\n1,caf\xe9", want: "line 2 is not Unicode"},
		{text: inBareUTF16, want: "table.Encoding"},
		{text: inUTF32, want: "table.Encoding"},
		{text: `[{"a": 1}]`, want: "JSON"},
		{text: "<!DOCTYPE html>", want: "web page"},
		{text: "\xd0\xcf\x11\xe0\xa1", want: "old Excel"},
		{text: "\x89PNG\r\n\x1a\n\x00\x01\x02\x03\x04", want: "not text"},
		{text: "% Weka\n\n@RELATION shop\n@attribute a numeric\n@data\n1\n", want: "ARFF"},
		{text: "PAR1\x15\x04", want: "pbnb/table/parquet"},
		{text: archived(t, "a.csv", clean, "b.csv", clean), want: `holds "a.csv", "b.csv"`},
		{text: archived(t, "data.txt", clean, "fields.csv", header), want: `holds "data.txt", "fields.csv"`},
		{text: archived(t), want: "holds none"},
		{text: archived(t, "a.zip", archived(t, "a.csv", clean)), want: "within an archive"},
		{text: archived(t, "mimetype", "x", "content.xml", "x"), want: "ods"},
		{text: swap(archived(t, "a.csv", clean), "PK\x07\x08", "PK\x07\x08x"), want: "zip archive"},
		{text: "PK\x03\x04data.csv", want: "unzip"},
		{text: "PK\x03\x04xl/workbook.xml", want: "pbnb/table/xlsx"},
		{text: zipped[:len(zipped)-12], want: "cut short"},
		{text: zipped[:20] + "x" + zipped[21:], want: "damaged"},
		{text: clean, option: table.Header(40), want: "Header(40)"},
		{text: clean, option: table.Header(-1), want: "Header(-1)"},
		{text: clean, option: table.Decimal(';'), want: "Decimal(';')"},
		{text: clean, option: table.Separator('"'), want: "Separator"},
		{text: clean, option: table.Encoding("morse"), want: `Encoding("morse")`},
		{text: clean, option: table.Only("rate", "twon"), want: `did you mean "town"`},
		{text: clean, option: table.Verbatim("twon"), want: `did you mean "town"`},
	} {
		_, err := table.Parse(strings.NewReader(c.text), c.option)
		wantError(t, err, c.want)
	}
}

func TestReadNamesTheFile(t *testing.T) {
	path := filepath.Join(t.TempDir(), "loans.test")
	_, err := table.Read(path)
	wantError(t, err, "loans.test")
	_, err = table.Read(t.TempDir())
	wantError(t, err, "directory")
	if err := os.WriteFile(path, []byte(gzipped(t, clean)), 0o600); err != nil {
		t.Fatal(err)
	}
	if got, err := table.Read(path); err != nil || show(got) != cleanShown {
		t.Errorf("got %s, %v", show(got), err)
	}
}

func TestSpellingSurvivesInNumbers(t *testing.T) {
	got := parse(t, "code,b\n01,1\n1,2\nNA,3\n3+,4\n02,5\n")
	got, err := got.Rows([]int{4, 3, 2, 1, 0})
	if err == nil {
		got, err = got.AsCategory("code")
	}
	if want := "code:02|3+||1|01; b=5|4|3|2|1"; err != nil || show(got) != want {
		t.Errorf("got %s, %v; want %s", show(got), err, want)
	}
	wantWarning(t, got, "")
}

func TestWhatIsWrittenReadsBack(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		n := rapid.IntRange(1, 12).Draw(t, "rows")
		number := rapid.OneOf(rapid.Float64Range(-1e300, 1e300), rapid.SampledFrom([]float64{math.NaN(), 1.234, 800, 0.5}))
		label := rapid.SampledFrom([]string{"a", "b c", "d,e", "f;g;h", "\"i\"", "j\nk", "=1+1", "-x", "@y", "é"})
		want, err := table.New(
			table.Numbers("x", rapid.SliceOfN(number, n, n).Draw(t, "x")),
			table.Categories("=label", rapid.SliceOfN(label, n, n).Draw(t, "label")),
			table.Numbers("y, z", rapid.SliceOfN(number, n, n).Draw(t, "y")))
		if err != nil {
			t.Fatal(err)
		}
		var file strings.Builder
		if err := want.WriteCSV(&file); err != nil {
			t.Fatal(err)
		}
		got, err := table.Parse(strings.NewReader(file.String()))
		if err != nil || got.Fingerprint() != want.Fingerprint() {
			t.Fatalf("%s\nwas read as %s, %v", file.String(), show(got), err)
		}
	})
}

func TestSeparatorsWithinWrittenCells(t *testing.T) {
	for _, texts := range [][]string{{"a|b", "c|d"}, {"a\tb", "c"}, {"a", "b", "c;d;e"}, {`say "a,b"`, `C:\`}} {
		for _, names := range [][]string{{"x"}, {"x", "y"}} {
			var columns []*table.Column
			for _, name := range names {
				columns = append(columns, table.Categories(name, texts))
			}
			want, err := table.New(columns...)
			var file strings.Builder
			if err = errors.Join(err, want.WriteCSV(&file)); err != nil {
				t.Fatal(err)
			}
			if got := parse(t, file.String()); show(got) != show(want) {
				t.Errorf("%q was read as %s", file.String(), show(got))
			}
			records, err := csv.NewReader(strings.NewReader(file.String())).ReadAll()
			if err != nil || len(records) != len(texts)+1 || records[1][0] != texts[0] {
				t.Errorf("encoding/csv read %q as %q, %v", file.String(), records, err)
			}
		}
	}
}

func TestSafeText(t *testing.T) {
	for _, text := range []string{"=1+1", "+A1", "-2+3", "@SUM(A1)", "\tx", "\rx", "  =1", "＝1", "-"} {
		if got := table.SafeText(text); got != "'"+text {
			t.Errorf("SafeText(%q) = %q", text, got)
		}
	}
	for _, text := range []string{"", "a=b", "-1", "-1.5e-7", "+3", "<=50K"} {
		if got := table.SafeText(text); got != text {
			t.Errorf("SafeText(%q) = %q", text, got)
		}
	}
}
