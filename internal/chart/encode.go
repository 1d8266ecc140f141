package chart

import (
	"bytes"
	"image"
	"image/color"
	"image/png"
	"sync"

	"github.com/go-analyze/charts"
	"github.com/go-analyze/charts/chartdraw"
)

// encode returns the picture as a PNG with a palette, which is a quarter of
// the bytes to compress.
func (p canvas) encode() ([]byte, error) {
	var pixels chartdraw.ImageWriter
	if err := p.Save(&pixels); err != nil {
		return nil, err
	}
	picture, err := pixels.Image()
	if err != nil {
		return nil, err
	}
	var out bytes.Buffer
	err = encoder.Encode(&out, reduce(picture.(*image.RGBA)))
	return out.Bytes(), err
}

var encoder = png.Encoder{CompressionLevel: png.BestSpeed, BufferPool: new(buffers)}

type buffers struct{ pool sync.Pool }

func (b *buffers) Put(buffer *png.EncoderBuffer) { b.pool.Put(buffer) }

func (b *buffers) Get() *png.EncoderBuffer {
	buffer, _ := b.pool.Get().(*png.EncoderBuffer)
	return buffer
}

// thinRule is how a rule comes out, since it straddles two rows of pixels.
var thinRule = charts.ColorFromHex("#f1f3f5")

// reduce keeps the chart's own colours exactly. Those of smoothed edges share
// an entry when they agree in the top four bits of red, green and blue.
func reduce(picture *image.RGBA) *image.Paletted {
	out := image.NewPaletted(picture.Rect, color.Palette{color.White})
	var entries [1 << 12]int // each one above its index
	index := func(r, g, b uint8) uint8 {
		entry := &entries[int(r>>4)<<8|int(g>>4)<<4|int(b>>4)]
		if colour := (color.RGBA{r, g, b, 255}); *entry == 0 && len(out.Palette) < 256 {
			out.Palette = append(out.Palette, colour)
			*entry = len(out.Palette)
		} else if *entry == 0 {
			*entry = out.Palette.Index(colour) + 1
		}
		return uint8(*entry - 1)
	}
	for _, c := range append([]charts.Color{ink, faint, rule, thinRule}, palette...) {
		index(c.R, c.G, c.B)
	}
	for i := range out.Pix {
		// White is the first entry, and most of any chart.
		if pixel := picture.Pix[4*i : 4*i+3]; pixel[0]&pixel[1]&pixel[2] != 255 {
			out.Pix[i] = index(pixel[0], pixel[1], pixel[2])
		}
	}
	return out
}
