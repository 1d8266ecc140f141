package sheet

import (
	"bytes"
	"context"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"math/big"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/google/uuid"
	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/deprecated"
	parquetformat "github.com/parquet-go/parquet-go/format"

	"footnote/sql/internal/bulk"
)

// A parquetColumn stores the values of one of a file's leaf columns.
type parquetColumn func(*bulk.Insert, parquet.Value)

// readParquet needs no guessing, since the file states its types.
func (c *converter) readParquet(ctx context.Context, path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return err
	}
	content, err := parquet.OpenFile(file, info.Size(), parquet.SkipPageIndex(true), parquet.SkipBloomFilters(true))
	if err != nil {
		return errors.New("it is not a Parquet file, or is cut short; export it again")
	}
	t, taken := &table{Origin: filepath.Base(path)}, map[string]bool{}
	leaves := content.Schema().Columns()
	columns := make([]parquetColumn, len(leaves))
	for i, names := range leaves {
		leaf, _ := content.Schema().Lookup(names...)
		if leaf.MaxRepetitionLevel > 0 {
			t.note("%s holds lists or maps, and was left out", names[0])
			t.Comment = "Its columns of lists or maps are left out."
			continue
		}
		f := field{Name: uniqueName(strings.Join(names, "_"), fmt.Sprint("column_", i+1), taken)}
		f.Type, columns[i] = parquetType(leaf.Node.Type(), c.options.Location)
		t.Columns = append(t.Columns, f)
	}
	switch {
	case len(t.Columns) == 0:
		return errors.New("it has no column that is not a list or a map")
	case len(t.Columns) > maxColumns || content.NumRows() > unpackLimit(info.Size())/int64(len(leaves)):
		return errors.New("it has too many rows or columns; query it through Trino")
	}
	return c.store(t, stem(path), func(insert *bulk.Insert) error {
		for _, group := range content.RowGroups() {
			if err := storeRowGroup(ctx, insert, group, columns, unpackLimit(info.Size())); err != nil {
				return err
			}
		}
		return nil
	})
}

func storeRowGroup(ctx context.Context, insert *bulk.Insert, group parquet.RowGroup, columns []parquetColumn, maxText int64) error {
	rows := group.Rows()
	defer rows.Close()
	batch := make([]parquet.Row, 256)
	for ctx.Err() == nil {
		n, err := rows.ReadRows(batch)
		for _, values := range batch[:n] {
			for _, value := range values {
				switch store := columns[value.Column()]; {
				case store == nil:
				case value.IsNull():
					insert.Null()
				default:
					store(insert, value)
				}
			}
			if err := insert.EndRow(); err != nil {
				return cacheError{err}
			}
			if insert.TextWritten > maxText {
				return errTooPacked
			}
		}
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return errDamaged
		}
	}
	return ctx.Err()
}

// parquetType returns a column's type in SQLite, and how its values get there.
func parquetType(t parquet.Type, location *time.Location) (string, parquetColumn) {
	if annotation := t.LogicalType(); annotation != nil {
		if declared, store := logicalType(annotation.Value, location); store != nil {
			return declared, store
		}
	}
	switch t.Kind() {
	case parquet.Boolean:
		return "BOOLEAN", func(in *bulk.Insert, v parquet.Value) { in.Bool(v.Boolean()) }
	case parquet.Int32, parquet.Int64:
		return "INTEGER", func(in *bulk.Insert, v parquet.Value) { in.Int(integerOf(v)) }
	case parquet.Int96:
		return "DATETIME", func(in *bulk.Insert, v parquet.Value) {
			in.Text(fromInt96(v.Int96()).In(location).Format(dateTimeLayout))
		}
	case parquet.Float:
		return "REAL", func(in *bulk.Insert, v parquet.Value) {
			shortest, _ := strconv.ParseFloat(strconv.FormatFloat(float64(v.Float()), 'g', -1, 32), 64) // 0.1 stays 0.1
			in.Float(shortest)
		}
	case parquet.Double:
		return "REAL", func(in *bulk.Insert, v parquet.Value) { in.Float(v.Double()) }
	default:
		return "TEXT", storeBytes
	}
}

// logicalType returns no store for a type that is read as it is stored.
func logicalType(annotation parquetformat.LogicalTypeValue, location *time.Location) (declared string, store parquetColumn) {
	switch logical := annotation.(type) {
	case *parquetformat.DateType:
		return "DATE", storeTime(24*time.Hour, time.UTC, time.DateOnly)
	case *parquetformat.TimestampType:
		if !logical.IsAdjustedToUTC {
			location = time.UTC
		}
		return "DATETIME", storeTime(logical.Unit.Value.Duration(), location, dateTimeLayout)
	case *parquetformat.TimeType:
		return "TEXT", storeTime(logical.Unit.Value.Duration(), time.UTC, "15:04:05.999999999")
	case *parquetformat.DecimalType:
		return "REAL", func(in *bulk.Insert, v parquet.Value) { in.Float(decimalOf(v, logical.Scale)) }
	case *parquetformat.UUIDType:
		return "TEXT", func(in *bulk.Insert, v parquet.Value) { in.Text(uuid.UUID(v.ByteArray()).String()) }
	case *parquetformat.IntType:
		if !logical.IsSigned {
			return "INTEGER", storeUnsigned
		}
	}
	return "", nil
}

func integerOf(v parquet.Value) int64 {
	if v.Kind() == parquet.Int32 {
		return int64(v.Int32())
	}
	return v.Int64()
}

func storeUnsigned(in *bulk.Insert, v parquet.Value) {
	switch {
	case v.Kind() == parquet.Int32:
		in.Int(int64(v.Uint32()))
	case v.Int64() < 0:
		in.Float(float64(v.Uint64()))
	default:
		in.Int(v.Int64())
	}
}

func storeBytes(in *bulk.Insert, v parquet.Value) {
	if utf8.Valid(v.ByteArray()) && bytes.IndexByte(v.ByteArray(), 0) < 0 {
		in.Text(string(v.ByteArray()))
	} else {
		in.Text(hex.EncodeToString(v.ByteArray()))
	}
}

// storeTime stores a count of units since 1970.
func storeTime(unit time.Duration, location *time.Location, layout string) parquetColumn {
	return func(in *bulk.Insert, v parquet.Value) {
		n := integerOf(v)
		moment := time.Unix(n*int64(unit/time.Second), 0)
		if perSecond := int64(time.Second / unit); perSecond > 0 {
			moment = time.Unix(n/perSecond, n%perSecond*int64(unit))
		}
		in.Text(moment.In(location).Format(layout))
	}
}

// fromInt96 reads Spark's timestamps: nanoseconds within a Julian day.
func fromInt96(v deprecated.Int96) time.Time {
	const julianDayOf1970 = 2_440_588
	return time.Unix((int64(v[2])-julianDayOf1970)*86400, int64(v[1])<<32|int64(v[0]))
}

// decimalOf reads an integer, or bytes in two's complement, with scale digits after the point.
func decimalOf(v parquet.Value, scale int32) float64 {
	var unscaled big.Int
	if v.Kind() == parquet.Int32 || v.Kind() == parquet.Int64 {
		unscaled.SetInt64(integerOf(v))
	} else if data := v.ByteArray(); len(data) > 0 {
		unscaled.SetBytes(data)
		if data[0] >= 0x80 {
			unscaled.Sub(&unscaled, new(big.Int).Lsh(big.NewInt(1), uint(8*len(data))))
		}
	}
	number, _ := strconv.ParseFloat(fmt.Sprintf("%se%d", &unscaled, -scale), 64) // it is well formed
	return number
}
