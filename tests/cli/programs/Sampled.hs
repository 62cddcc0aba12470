{-# LANGUAGE BangPatterns #-}
-- Work whose place is known, for the tests of `run --sample`.
module Main (main, spinA, spinB, outer, middle, descend, safeCaller, unsafeCaller, blocker) where

import Control.Concurrent
import Control.Exception
import Control.Monad
import Data.List (sort)
import Debug.Trace
import Foreign.C
import GHC.Conc
import System.Environment
import System.Exit
import System.IO
import System.Posix

foreign import ccall safe "burn_safely" burnSafely :: CInt -> IO ()
foreign import ccall unsafe "burn_unsafely" burnUnsafely :: CInt -> IO ()
foreign import ccall unsafe "poll" blockUnsafely :: Int -> Int -> CInt -> IO CInt
foreign import ccall unsafe "interrupted_waits" interruptedWaits :: IO CInt
foreign import ccall unsafe "lost_signals" lostSignals :: IO CInt
foreign import ccall safe "short_writes" shortWrites :: IO CInt

{-# NOINLINE spinA #-}
{-# NOINLINE spinB #-}
spinA, spinB :: Int -> Int -> Int
spinA !x n = if n == 0 then x else spinA (x * 31 + n) (n - 1)
spinB !x n = if n == 0 then x else spinB (x * 37 - n) (n - 1)

{-# NOINLINE outer #-}
{-# NOINLINE middle #-}
outer, middle :: Int -> Int
outer n = middle n + 1
middle n = spinA 1 n + 2

{-# NOINLINE descend #-}
descend :: Int -> Int -> Int
descend depth n = if depth == 0 then spinB 1 n else descend (depth - 1) n * 3

{-# NOINLINE safeCaller #-}
{-# NOINLINE unsafeCaller #-}
safeCaller, unsafeCaller :: CInt -> IO CInt
safeCaller n = burnSafely n >> pure n
unsafeCaller n = burnUnsafely n >> pure n

{-# NOINLINE blocker #-}
blocker :: CInt -> IO ()
blocker ms = void (blockUnsafely 0 0 ms)

within :: String -> IO a -> IO ()
within name work = traceEventIO ("START " ++ name) >> work >> traceEventIO ("STOP " ++ name)

-- The work is given a number that differs each time, so that it cannot be shared.
for :: Int -> (Int -> IO a) -> IO ()
for rounds = forM_ [500001 .. 500000 + rounds]

onThread :: Int -> String -> IO () -> IO ()
onThread cap label work = do
  done <- newEmptyMVar
  _ <- forkOn cap (myThreadId >>= (`labelThread` label) >> work >> putMVar done ())
  takeMVar done

act :: [String] -> IO ()
act ["work"] = do
  onThread 1 "alternating" . for 150 $ \n ->
    within "a" (evaluate (outer n)) >> within "b" (evaluate (spinB 1 n))
  onThread 0 "chunks" (for 6 (evaluate . descend 10000 . (* 20)))
  onThread 0 "abyss" (for 3 (evaluate . descend 100000 . (* 40)))
  onThread 0 "sorting" . for 8 $ \n -> evaluate (sum (sort [i * n `mod` 9973 | i <- [1 .. 30000]]))
  onThread 1 "safe" (void (safeCaller 300))
  onThread 0 "unsafe" (within "last" (unsafeCaller 300))
act ["stall", part] = onThread 0 "collecting" $ do
  done <- newEmptyMVar
  let stall = if part == "call" then blocker 1100 else void (evaluate (spinA 1 (10 ^ 9)))
      -- performMinorGC could wait for the stalled capability before it asks for a collection.
      collect n = void (evaluate (length (show [n .. n + 5000 :: Int])))
      untilDone n = collect n >> isEmptyMVar done >>= (`when` untilDone (n + 1))
  _ <- forkOn 1 (stall >> putMVar done ())
  untilDone 0 >> for 40 collect
act ["spin"] = for 300 (evaluate . spinA 1)
act ["calls"] = mapM_ (>>= print) [interruptedWaits, lostSignals, shortWrites]
act ("spawn" : program : arguments) = for 10 $ \n -> do
  _ <- evaluate (spinA 1 n)
  status <- forkProcess (executeFile program True arguments Nothing) >>= getProcessStatus True True
  unless (status == Just (Exited (ExitFailure 7))) (die (show status))
act ["exit", code] = for 20 (evaluate . spinA 1) >> exitWith (ExitFailure (read code))
act ["become", program] = for 20 (evaluate . spinA 1) >> executeFile program True [] Nothing
act ["serve"] = do
  getProcessID >>= print
  let serve n = evaluate (spinA 1 n) >> hReady stdin >>= (`unless` serve (n + 1))
  serve 100000 >> getLine >>= putStrLn
act _ = exitFailure

main :: IO ()
main = hSetBuffering stdout LineBuffering >> getArgs >>= act
