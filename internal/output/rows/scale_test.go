//go:build scale

package rows

import (
	"strings"
	"testing"

	"github.com/xuri/excelize/v2"
)

func TestScaleWorkbookGoesOnToAnotherSheet(t *testing.T) {
	many := append(make([]sample, excelize.TotalRows-1), sample{text: "last"})
	file, err := excelize.OpenReader(strings.NewReader(render(t, XLSX, many...)))
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	if got, err := file.GetRows("Sheet2"); err != nil || len(got) != 2 || got[0][0] != "text" || got[1][0] != "last" {
		t.Errorf("the second sheet holds %q, %v", got, err)
	}
}
