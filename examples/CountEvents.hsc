-- count_events.c in Haskell, through the FFI. docs/install.md shows how to build it.
{-# LANGUAGE BangPatterns #-}
module Main (main) where

import Control.Exception (bracket)
import Control.Monad (unless, when)
import Foreign
import Foreign.C
import qualified GHC.Foreign
import System.Environment (getArgs)
import System.Exit (die)
import System.IO

#include <evscope/evscope.h>

data Reader
data Event
data Field
data Error

foreign import ccall "evs_reader_open"
  readerOpen :: CString -> CInt -> CUInt -> Ptr (Ptr Reader) -> Ptr Error -> IO CInt
foreign import ccall "evs_reader_next"
  readerNext :: Ptr Reader -> Ptr (Ptr Event) -> Ptr Error -> IO CInt
foreign import ccall "evs_reader_close" readerClose :: Ptr Reader -> IO ()

-- These never block, so they can skip the cost of a safe call.
foreign import ccall unsafe "evs_event_type" eventType :: Ptr Event -> IO CInt
foreign import ccall unsafe "evs_event_time_ns" eventTimeNs :: Ptr Event -> IO Word64
foreign import ccall unsafe "evs_event_field" eventField :: Ptr Event -> CSize -> Ptr Field -> IO CBool

failWith :: Ptr Error -> IO a
failWith err = peekCString (#{ptr struct evs_error, message} err) >>= die

open :: FilePath -> Ptr Error -> IO (Ptr Reader)
open path err = withCString path $ \name -> alloca $ \reader -> do
  status <- readerOpen name #{const EVS_TIME_ORDER} 0 reader err
  if status == #{const EVS_OK} then peek reader else failWith err

-- An event and its bytes are borrowed: whatever is wanted is copied before the next one is read.
printMarker :: Ptr Event -> IO ()
printMarker event = allocaBytes #{size struct evs_field} $ \field -> do
  found <- eventField event 0 field
  when (toBool found) $ do
    time <- eventTimeNs event
    bytes <- #{peek struct evs_field, bytes.data} field
    size <- #{peek struct evs_field, bytes.size} field :: IO CSize
    text <- GHC.Foreign.peekCStringLen char8 (bytes, fromIntegral size)
    putStrLn (show time ++ " ns: " ++ text)

count :: Ptr Error -> Ptr Reader -> IO ()
count err reader = alloca $ \slot ->
  let loop :: Int -> Int -> IO ()
      loop !events !collections = do
        status <- readerNext reader slot err
        if status == #{const EVS_OK}
          then do
            event <- peek slot
            kind <- eventType event
            when (kind == #{const EVS_USER_MARKER}) (printMarker event)
            loop (events + 1) (collections + fromEnum (kind == #{const EVS_GC_STATS_GHC}))
          else do
            putStrLn (show events ++ " events, " ++ show collections ++ " collections")
            unless (status == #{const EVS_END}) (failWith err)
   in loop 0 0

main :: IO ()
main = do
  hSetBinaryMode stdout True
  arguments <- getArgs
  case arguments of
    [path] -> allocaBytes #{size struct evs_error} $ \err ->
      bracket (open path err) readerClose (count err)
    _ -> die "Usage: CountEvents LOG"
