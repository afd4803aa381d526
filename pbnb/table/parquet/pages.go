package parquet

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"
	"github.com/pierrec/lz4/v4"
)

// The library refuses two kinds of sound page: one of nulls alone, with no bytes to
// decompress, and one in Hadoop's LZ4. On a damaged page of LZ4 it doubles its buffer
// without end. So the pages are unpacked here, and it is given them plain.

const magic = "PAR1"

var protocol = new(thrift.CompactProtocol)

// unpack returns a chunk of a file as the one chunk of a file without compression.
func unpack(data string, element format.SchemaElement, chunk format.ColumnMetaData, room *budget) (parquet.ColumnChunk, error) {
	start := chunk.DataPageOffset
	if at := chunk.DictionaryPageOffset; at > 0 && (at < start || start == 0) {
		start = at
	}
	if start < 0 || chunk.TotalCompressedSize < 0 || chunk.TotalCompressedSize > int64(len(data))-start {
		return nil, damaged("a column lies outside it")
	}
	if chunk.Codec == format.LZO || chunk.Codec > format.Lz4Raw {
		return nil, fmt.Errorf("its compression, %s, cannot be read: save the file with Snappy or Zstandard", chunk.Codec)
	}
	file := bytes.NewBufferString(magic)
	for pages := bytes.NewBufferString(data[start:][:chunk.TotalCompressedSize]); pages.Len() > 0; {
		if err := unpackPage(file, pages, chunk.Codec, room); err != nil {
			return nil, err
		}
	}
	size := int64(file.Len() - len(magic))
	plain := format.ColumnMetaData{
		Type: chunk.Type, Encoding: chunk.Encoding, PathInSchema: chunk.PathInSchema, NumValues: chunk.NumValues,
		DataPageOffset: int64(len(magic)), TotalCompressedSize: size, TotalUncompressedSize: size,
	}
	footer, err := thrift.Marshal(protocol, &format.FileMetaData{
		Schema:    []format.SchemaElement{{Name: "schema", NumChildren: thrift.New[int32](1)}, element},
		NumRows:   chunk.NumValues,
		RowGroups: []format.RowGroup{{NumRows: chunk.NumValues, Columns: []format.ColumnChunk{{MetaData: plain}}}},
	})
	if err != nil {
		return nil, damaged(err)
	}
	file.Write(binary.LittleEndian.AppendUint32(footer, uint32(len(footer))))
	file.WriteString(magic)
	opened, err := parquet.OpenFile(bytes.NewReader(file.Bytes()), int64(file.Len()))
	if err != nil {
		return nil, damaged(err)
	}
	return opened.RowGroups()[0].ColumnChunks()[0], nil
}

// unpackPage moves the next page from src to dst.
func unpackPage(dst, src *bytes.Buffer, codec format.CompressionCodec, room *budget) error {
	var header format.PageHeader
	if err := thrift.NewDecoder(protocol.NewReader(src)).Decode(&header); err != nil {
		return damaged(err)
	}
	if err := room.spend(int64(header.UncompressedPageSize)); err != nil {
		return err
	}
	body := src.Next(int(header.CompressedPageSize))
	if header.CRC != 0 && uint32(header.CRC) != crc32.ChecksumIEEE(body) {
		return damaged("a page's checksum is wrong")
	}
	// A page of the second version starts with its nulls, which are never compressed.
	var levels []byte
	if v2, ok := header.DataPageHeaderV2.Get(); ok {
		n := v2.DefinitionLevelsByteLength + v2.RepetitionLevelsByteLength
		levels, body = body[:n], body[n:]
		if compressed, stated := v2.IsCompressed.Get(); stated && !compressed {
			codec = format.Uncompressed
		}
	}
	if len(body) > 0 && codec != format.Uncompressed {
		var err error
		body, err = decompress(make([]byte, int(header.UncompressedPageSize)-len(levels)), body, codec)
		if err != nil {
			return damaged(err)
		}
	}
	size := int32(len(levels) + len(body))
	header.CRC, header.CompressedPageSize, header.UncompressedPageSize = 0, size, size
	if err := thrift.NewEncoder(protocol.NewWriter(dst)).Encode(&header); err != nil {
		return damaged(err)
	}
	dst.Write(levels)
	dst.Write(body)
	return nil
}

// decompress takes a dst of the size that the page states.
func decompress(dst, src []byte, codec format.CompressionCodec) ([]byte, error) {
	if codec != format.Lz4 && codec != format.Lz4Raw {
		return parquet.LookupCompressionCodec(codec).Decode(dst, src)
	}
	// Under the older name, some writers frame their blocks and some do not.
	if codec == format.Lz4 && decompressFrames(dst, src) == nil {
		return dst, nil
	}
	n, err := lz4.UncompressBlock(src, dst)
	return dst[:max(n, 0)], err
}

// decompressFrames reads Hadoop's LZ4, in which each block follows its two sizes.
func decompressFrames(dst, src []byte) error {
	for len(src) >= 8 {
		plain, packed := int64(binary.BigEndian.Uint32(src)), int64(binary.BigEndian.Uint32(src[4:]))
		if plain > int64(len(dst)) || packed > int64(len(src)-8) {
			break
		}
		n, err := lz4.UncompressBlock(src[8:][:packed], dst[:plain])
		if err != nil {
			return err
		}
		dst, src = dst[n:], src[8+packed:]
	}
	if len(src) > 0 || len(dst) > 0 {
		return errors.New("the sizes of its blocks do not add up")
	}
	return nil
}
