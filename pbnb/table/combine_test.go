package table_test

import (
	"testing"

	"github.com/pbnb/pbnb/pbnb/table"
)

const visits = "id,year,paid,day\n7,2020,10,2020-05-01\n3,2020,,2020-02-01\n7,2021,5,2020-03-01\n,2021,1,\n9,2021,2,2021-01-01\n"

func wantShown(t *testing.T, got *table.Table, want, warning string) {
	t.Helper()
	if show(got) != want {
		t.Errorf("got  %s\nwant %s", show(got), want)
	}
	wantWarning(t, got, warning)
}

func TestJoin(t *testing.T) {
	left := must(parse(t, visits).Select("id", "year"))
	people := parse(t, "ID,town\n3,Bern\n7,Thun\n,Chur\n,Sion\n8,Biel\n", table.Verbatim("ID"))
	wantShown(t, must(left.Join(people, "id")), "id=7|3|7||9; year=2020|2020|2021|2021|2021; town:Thun|Bern|Thun||", "no match for 2 of 5 rows")
	first := must(left.Rows([]int{2, 0}))
	wantShown(t, must(first.Join(parse(t, "year,id,x\n2020,7,1\n2021,7,2\n"), "id", "year")), "id=7|7; year=2021|2020; x=2|1", "")

	wantError(t, second(people.Join(left, "id")), `rows 1 and 3 of the other table both have the key "7"`)
	wantError(t, second(people.Join(people, "id")), `both tables have a column "town"`)
	wantError(t, second(left.Join(people, "year")), "in the other table")
	wantError(t, second(left.Join(nil, "id")), "no column")
	wantError(t, second(left.Join(people)), "name the key")
}

func TestAppend(t *testing.T) {
	may, june := parse(t, "x,g,note\n1,b,\n"), parse(t, "note,g,x\nlate,a,2\n,b,3\n")
	wantShown(t, must(may.Append(june, nil, may)), "x=1|2|3|1; g:b|a|b|b; note:|late||", "")
	wantShown(t, must(must(may.Select("x", "g")).Append(parse(t, "X,g\n5,c\n"))), "x=1|; g:b|c; X=|5", `did you mean "X"`)
	wantShown(t, must(parse(t, "x\n5%\n").Append(parse(t, "x\n6\n"))), "x=0.05|6", `was in "%"`)
	wantError(t, second(may.Append(parse(t, "x,g\na,b\nc,d\n"))), `"x" is a number in table 1 and a category in table 2`)
}

func TestSummarise(t *testing.T) {
	data := parse(t, visits)
	got := must(data.Summarise([]string{"id"}, "n = count()", "known=count(paid)", "total = sum(paid)", "large = mean(paid > 5)",
		"least = min(paid)", "latest = max(day)", "from = first(day)", "to = last(day)"))
	wantShown(t, got, "id=7|3||9; n=2|1|1|1; known=2|0|1|1; total=15||1|2; large=0.5||0|0; least=5||1|2; "+
		"latest:2020-05-01|2020-02-01||2021-01-01; from:2020-05-01|2020-02-01||2021-01-01; to:2020-03-01|2020-02-01||2021-01-01", "")
	wantShown(t, must(data.Summarise(nil, "all = sum(paid)")), "all=18", "")
	wantError(t, second(data.Summarise([]string{"id"}, "median(paid)")), "want a name")
	wantError(t, second(data.Summarise([]string{"id"}, "s = sum(day)")), "gives categories")
	wantError(t, second(data.Summarise([]string{"id"}, "s = sum(paid) / sum(year)")), "Summarise")
	wantError(t, second(data.Summarise([]string{"id"}, "id = count()")), "two columns")
}
